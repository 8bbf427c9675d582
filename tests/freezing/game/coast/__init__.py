"""A game to freeze. No module of it imports `lamp` or `horn`."""
