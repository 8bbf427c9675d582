"""Reading and writing many entities at once, as numpy arrays.

`Columns` keeps one prefab's values on a server in a `table`, with a row for each `entity`.
The `store` takes a tick's changed rows to the clients, in the bytes that `forms` makes.
`drawing` is for clients, and needs no columns on the server.
"""

from .columns import Columns
from .drawing import drawn_transforms

__all__ = ["Columns", "drawn_transforms"]
