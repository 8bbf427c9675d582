"""The player's side of the runtime."""
