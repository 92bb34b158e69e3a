"""Painting maps, keeping them on meshes, and what follows them there."""
