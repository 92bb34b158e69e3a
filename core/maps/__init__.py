"""A measure's scores as the map that an artist has: with labels and corrections, on a scale, in colours."""
