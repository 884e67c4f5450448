"""Sparse arrays, hashed tokens, and the compiled kernels that work on them."""
