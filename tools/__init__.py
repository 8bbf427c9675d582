"""Programs for working on autogen. None of them is shipped."""
