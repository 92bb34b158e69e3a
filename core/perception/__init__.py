"""How different two shapes look, after Cleju and Saupe (2006)."""
