"""Impacts that a client reports: its queue, the server's checks, and the counters."""
