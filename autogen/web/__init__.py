"""Turns a game's client into a static site, for `autogen web`. Nothing here is public.

`site` gathers the files: the game's `modules`, which it finds by their `imports`, its
`assets` and `wheels`, `pyodide`, and `page/`, which is what runs in the browser. Then
`folder` writes them, or `server` serves them.
"""
