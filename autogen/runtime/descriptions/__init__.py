"""A build's prefabs as data, and mapping one build's values to another's by name.

Patches, saves, checkpoints and `autogen breaking` all rest on this.
"""
