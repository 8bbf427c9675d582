"""The compiler: XML, a checked model, a render plan, and files.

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
from autogen.compiler.diagnostics import CannotRunError, Diagnostic

__all__ = ["CannotRunError", "Diagnostic", "Outcome", "check", "generate"]
