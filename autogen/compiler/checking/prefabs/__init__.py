"""Checks prefab files. `inheritance.py` starts the work, and the others do a part each.

Only a project that has such a file imports this package.
"""
