"""What the ranker knows about a candidate. Each function returns named arrays of values."""
