"""The public API: its listing, which guards it, and its reference pages.

scope       what is public
surface     read that from the code
spelling    write values and signatures as text
facts       the Python API as facts
interfaces  commands, settings, rules, hooks and XML as facts
listing     compare facts with the checked-in ones, and add to those
reference   the pages
"""
