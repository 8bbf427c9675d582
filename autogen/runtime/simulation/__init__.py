"""What a server and a client share: entities' state, their changes, and the game's hooks.

Games never hold these objects. They hold the classes in `facades`, which this folder
passes to them as `facade` or `world` and never looks into.
"""
