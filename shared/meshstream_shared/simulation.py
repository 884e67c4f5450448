"""How to tell the citations that `simulate` releases from real ones."""

from meshstream_shared.records import Citation

SIMULATION_PREFIX = "simulation:"


def is_simulated(citation: Citation) -> bool:
    """Its answer is under test, so it must neither be looked up at NCBI nor become a neighbor."""
    return (citation.batch or "").startswith(SIMULATION_PREFIX)
