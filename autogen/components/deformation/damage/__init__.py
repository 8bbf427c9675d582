"""The arithmetic of damage that both systems share. It sends and receives nothing.

Damage is computed in integers, so every machine gets exactly the same dent.
"""
