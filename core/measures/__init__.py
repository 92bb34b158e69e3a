"""Softness measures: learning them, storing them and judging them."""
