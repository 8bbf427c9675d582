"""The components that the runtime's benchmarks use."""
