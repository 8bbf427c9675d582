"""What one server knows of the cluster. Every other part reads these tables."""
