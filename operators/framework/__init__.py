"""What all operators are built from."""
