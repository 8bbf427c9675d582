"""The authority's side of the runtime."""
