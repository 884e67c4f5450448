"""Citations from files into the input topics."""
