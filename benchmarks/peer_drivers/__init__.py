"""Each system behind one command line. A peer runs in an environment that lacks meshstream."""
