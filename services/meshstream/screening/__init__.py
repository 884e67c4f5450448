"""Which records a reader wants."""
