"""The window. It reads a client's world, and draws everything in code."""
