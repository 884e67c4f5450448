"""Text as people write it, brought to one form."""
