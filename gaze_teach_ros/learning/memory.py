"""Making the allocator suit a loop that frees and reallocates the same large blocks."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def keep_freed_memory() -> None:
    """For the rest of this process. By default glibc hands each large block back to the kernel,
    which then has to clear it again, page by page, at every step of training.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, -1)
