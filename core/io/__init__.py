"""Reading and writing files, and the one rule for replacing them."""
