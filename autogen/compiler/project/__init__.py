"""Reads a project from disk: its settings, its definitions and its templates."""
