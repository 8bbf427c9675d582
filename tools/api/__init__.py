"""Guards the public API with a listing of facts, and writes its reference pages.

public       which modules and members are public
type_hints   what an annotation says, and which classes it names
reader       reads the public Python names from the code
python_api   the facts about those
interfaces   the facts about commands, settings, rules, hooks and XML
listing      compares facts with the checked-in ones, and adds to those
reference    the pages
"""
