"""The bytes between peers. docs/wire-format.md describes them."""
