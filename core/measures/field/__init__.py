"""The bundled measure: networks that grade probes of the visible surface by every cue."""
