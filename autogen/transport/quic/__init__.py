"""The real network: QUIC datagrams over UDP, polled from the game's own loop."""
