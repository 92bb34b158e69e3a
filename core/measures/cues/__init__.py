"""What the bundled measure goes by: a thing's form, its materials, its names and its looks."""
