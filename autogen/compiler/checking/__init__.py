"""Applies the rules to a whole project, and builds the model that code is made from.

Start at `analysis.py`, which runs the passes in order.
"""
