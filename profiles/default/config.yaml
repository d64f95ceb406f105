# Applies to every run, and overrides --profile key by key: keep resources out of it.

# After a kill, the same command resumes. The workflow takes a lock that ends with its process.
rerun-incomplete: true
nolock: true
# Jobs write atomically, and one that finishes as the run is interrupted must keep its result.
keep-incomplete: true
# The workflow's own keys replace the other triggers, which would remake tables for a comment.
rerun-triggers: [mtime]
scheduler: greedy

# Check each --configfile before Snakemake reads it, so that an error names the file and line.
__use_yte__: true
__definitions__:
  - import runpy, bigmost.locations; runpy.run_path(bigmost.locations.STARTUP_SCRIPT)
