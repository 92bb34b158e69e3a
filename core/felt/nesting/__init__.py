"""Placing pieces on sheets."""
