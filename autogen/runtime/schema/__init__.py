"""What a definition declares: roles, members and structs. The compiler uses these too."""
