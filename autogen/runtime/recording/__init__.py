"""A match as stored bytes. docs/wire-format.md has their form, which is a stored format.

Nothing here needs a game's classes: a recording is read by its own description.
"""
