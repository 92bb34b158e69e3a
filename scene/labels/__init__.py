"""The labels of shapes in the open file."""
