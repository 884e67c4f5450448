"""MeSH: its descriptors, their tree, and the check tags."""
