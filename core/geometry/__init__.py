"""The surface type, and what can be measured on it."""
