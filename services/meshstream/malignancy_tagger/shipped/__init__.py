"""The model that ships with meshstream, and the script that trains it."""
