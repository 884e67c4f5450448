"""Trains the tagger that ships in the package."""
