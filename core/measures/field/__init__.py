"""The bundled measure: a network over probes of the visible surface, with one scale for all shapes."""
