"""The lattice system: the server sends dented chunks, and a driver predicts dents."""
