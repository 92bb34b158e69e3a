"""Making a shape from felt."""
