"""Mesh files that come in, and what a saved file must not give away."""
