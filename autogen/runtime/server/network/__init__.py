"""The server's network connections: packets in and out, whoever is at the other end."""
