"""How the processor's cores are used: by tasks side by side, never by threads inside BLAS."""

import os
from functools import cache

from threadpoolctl import threadpool_limits

_THREAD_VARIABLES = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


@cache
def pin_blas() -> None:
    """Threads in BLAS slow small requests, and make rounding depend on the number of cores."""
    # The variables reach child processes, and the BLAS that scipy loads later.
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    threadpool_limits(1, user_api="blas")


@cache
def count_cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())
