"""Blender's own data as arrays and back. Nothing here knows of shapes, labels or maps."""
