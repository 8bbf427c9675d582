"""Turns the checked model into text.

The Python text is in the templates, at the repository's root. This folder works out what
they cannot: `module_names` and `imports` give names, `python_types` gives types and
defaults, and `escaping` keeps a definition's text from becoming code. `render` and
`scaffold` say which files there are.
"""
