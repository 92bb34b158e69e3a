"""How different two shapes look, and putting that to work."""
