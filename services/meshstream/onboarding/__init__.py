"""From nothing to a first model: `meshstream setup` and `meshstream demo`."""
