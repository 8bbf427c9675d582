"""Compares a project with an old version of itself, for `autogen breaking`.

`old_project` reads the old version, with `git`. `conflicts` asks the runtime what
breaks, `places` finds the line that changed, and `findings` words the result.
"""
