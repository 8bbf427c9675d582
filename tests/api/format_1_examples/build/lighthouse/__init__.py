"""The game, which imports its components from `generated.coast`."""
