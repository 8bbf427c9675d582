"""A client's copies of the server's entities, and keeping their values up to date."""
