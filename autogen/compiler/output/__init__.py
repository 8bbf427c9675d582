"""Writes generated files to the output folder, and remembers what is up to date."""
