"""Distances, LODs and the bisection study in the scene."""
