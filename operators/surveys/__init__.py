"""Asking other people."""
