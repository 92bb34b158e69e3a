"""Between Blender's data and arrays."""
