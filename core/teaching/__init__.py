"""Following an artist's labels on top of a measure, and choosing what to ask next."""
