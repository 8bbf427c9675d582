"""The players on a server, and the inputs and RPCs that they send."""
