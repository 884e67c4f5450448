"""`meshstream demo`: from nothing to five scored weeks of real citations."""
