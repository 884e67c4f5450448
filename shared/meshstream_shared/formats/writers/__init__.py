"""One writer per output format: a context manager that yields a function of one record."""
