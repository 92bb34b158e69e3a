"""Training, opening and saving measures."""
