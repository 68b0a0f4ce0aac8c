"""Lets commands that run at once take turns."""

import contextlib


def wait_for_lock(descriptor: int) -> None:
    """It holds until the descriptor is closed. Windows and some network file systems have none, so nothing waits."""
    with contextlib.suppress(ImportError, OSError):
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX)
