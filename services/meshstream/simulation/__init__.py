"""BioASQ's weekly test sets, replayed: citations first, and the indexers' answers later."""
