"""Check definitions and generate their code, from a build script.

The steps lead from XML, by a checked model and a render plan, to files:

    config     read a project's settings
    sources    find and decode the files
    reader     parse each one and check it against its schema
    analysis   resolve types and relations, apply the rules, and build the model
    policy     drop or raise the findings that the project asks to
    render     plan each module and fill in the templates
    output     compare with the output folder, and write what differs

Importing this package loads none of the libraries that those steps need.
"""

from autogen.compiler.commands import Outcome, check, generate
from autogen.compiler.diagnostics import CannotRunError, Diagnostic, Fix, Span
from autogen.compiler.output import Change

__all__ = [
    "CannotRunError",
    "Change",
    "Diagnostic",
    "Fix",
    "Outcome",
    "Span",
    "check",
    "generate",
]
