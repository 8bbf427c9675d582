"""A recording as a world, which a game draws as it draws a client."""
