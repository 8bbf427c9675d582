"""A small multiplayer game that uses every part of autogen."""
