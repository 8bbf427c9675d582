"""Turns the checked model into the text of Python modules. It writes no file.

render           which files there are; start here
scaffold         starter modules for a game's overrides
plan_*           the plan of each kind of module: its classes, methods and statements
plan             the records that a plan is made of, which templates receive
python_types     types and values as Python text
imports          a module's import statements
layout           line breaks and quoting, as black would do them
templates        running Jinja on our templates and on a project's own
generated_files  the header and the paths that generated files may have
"""
