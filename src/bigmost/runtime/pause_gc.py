"""A script imports this before torch, whose import takes a quarter longer with garbage collection.

`run_job` enables it again.
"""

import gc

gc.disable()
