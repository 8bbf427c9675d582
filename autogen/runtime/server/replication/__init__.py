"""Getting entities' state to the clients that should have it.

`entity` notes when each value changed, `interest` puts the entity in a `cell`, and
`encoding` encodes each cell's changes once. For each client, `view` decides which
entities it has, and `scheduler` fills its packets.
"""
