"""Recording labels, and their CSV files."""
