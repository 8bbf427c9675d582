"""The surface as a pure function of parameters, position and time. It knows no world."""
