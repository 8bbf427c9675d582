"""Networked components for Python, generated from XML definitions."""

__version__ = "0.1.0"
