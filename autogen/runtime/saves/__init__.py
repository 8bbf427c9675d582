"""Entities as stored bytes, and those bytes as entities of today's build."""
