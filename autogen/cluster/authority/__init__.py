"""Gaining and losing entities and players, and keeping checkpoints of them."""
