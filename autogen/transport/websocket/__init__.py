"""Datagrams as WebSocket messages over TCP, for browsers and networks that block UDP.

`listener` is a server's end and `dialer` is a native client's. Both run a `channel` over
a `stream`, and only `channel` imports the WebSocket library. `closing` and `urls` need
no socket, so they also load in a browser.
"""
