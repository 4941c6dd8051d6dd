"""How the numerical libraries' threads wait for work."""

import os


def let_idle_threads_sleep() -> None:
    """By default they spin, which on a busy machine makes a small job ten times slower. Call it before NumPy loads."""
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
