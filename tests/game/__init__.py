"""The components that the runtime's tests play with."""
