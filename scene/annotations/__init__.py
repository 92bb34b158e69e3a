"""Keeping labels, ranked points, zones and corrections on their spots of a mesh, whatever is done to it."""
