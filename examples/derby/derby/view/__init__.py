"""The picture. Only the two painters know whether it is on a canvas or in a window."""
