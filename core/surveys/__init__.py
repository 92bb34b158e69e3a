"""Asking other people which of two points is softer, after sections 3, 4 and 7 of Lau et al."""
