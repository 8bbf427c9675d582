"""Playing on a server of another build. The client does all the work."""
