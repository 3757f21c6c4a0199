"""How the models share the machine. Two cases on one core each finish sooner than one after another on both."""

import os

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
CASES_AT_ONCE = min(_CORES, 2)
THREADS = min(_CORES // CASES_AT_ONCE, 8)
