"""Building a prefab: ordering its components, finding their classes, laying out values.

Games see the result through `facades/prefab.py`.
"""
