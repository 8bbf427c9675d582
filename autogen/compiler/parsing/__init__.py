"""Parses one file at a time: XML into a tree of nodes, and a Type or Init into syntax.

Nothing here looks at a second file, or knows what a type's name means.
"""
