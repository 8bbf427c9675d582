"""An entity's past: how it is stored, how it is read, and which moment is being read."""
