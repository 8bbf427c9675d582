"""The real network: QUIC datagrams over UDP, polled from the game's own loop.

`listener` is a server's end and `dialer` is a client's. Both run their connections
through `qh3_adapter`, the only module that imports the QUIC library.
"""
