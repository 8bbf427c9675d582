"""Gives meaning to each Type, Count and Init, and to what types files declare.

Each module imports only those above it:

    names          XML names to Python names
    datatypes      a resolved type
    model          a checked field and a checked declaration
    builtin_types  the types and constants that need no declaration
    inits          an Init's value
    symbols        which declaration a name refers to
    scope          evaluating an attribute inside one namespace
    fields         the attributes that all typed members share
    declarations   enums, structs, constants and aliases
"""
