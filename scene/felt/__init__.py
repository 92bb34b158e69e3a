"""Felt in the scene: its settings, the grid of classes and the stack's preview."""
