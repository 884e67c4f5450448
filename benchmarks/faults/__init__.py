"""The pipeline under faults on three brokers, with a verifier that accounts for every input."""
