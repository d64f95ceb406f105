"""Code that spans all studies: the whole config, checks before a run, and the report."""
