"""What one server knows of the cluster. The other parts share these tables."""
