"""One reader per input format. Each turns a Source into entries, and checks nothing else."""
