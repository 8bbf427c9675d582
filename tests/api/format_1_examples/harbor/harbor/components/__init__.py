"""The behaviour of the game's own components. Nothing in here draws."""
