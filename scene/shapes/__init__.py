"""Which objects are a shape, and reading its geometry."""
