"""The player's side of the runtime. `loop.py` has the order of a tick."""
