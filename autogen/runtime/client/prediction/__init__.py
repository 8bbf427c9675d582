"""Running the player's inputs ahead of the server, sending them, and correcting errors."""
