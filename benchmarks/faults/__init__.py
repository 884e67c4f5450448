"""The pipeline under faults on a real broker, with a verifier that accounts for every input."""
