"""The override modules."""
