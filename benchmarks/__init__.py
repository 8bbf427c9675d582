"""Measurements. `python -m benchmarks` runs them all, and docs/performance.md explains them."""
