"""Work on several cores, by threads. For workers, never for Blender's own process.

numpy, Embree and GEOS let other threads run meanwhile. A worker's BLAS keeps to one thread, so these are all it has.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Other = TypeVar("Other")
# Beyond this, threads only wait for the interpreter, and each holds memory.
_MOST_THREADS = 8


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


_CORES = min(usable_cores(), _MOST_THREADS)
# How many the running code may keep busy. Work that is shared out shares these too.
cores = ContextVar("cores", default=_CORES)


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `map`: the results in order, each as soon as it and those before it are ready."""
    items = list(items)
    if (threads := min(cores.get(), len(items))) < 2:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads, initializer=cores.set, initargs=(cores.get() // threads,)) as pool:
        yield from pool.map(function, items)


def at_once(first: Callable[[], Result], second: Callable[[], Other]) -> tuple[Result, Other]:
    """What both return. Each may use every core, as one of them will end sooner."""
    if cores.get() < 2:
        return first(), second()
    with ThreadPoolExecutor(1, initializer=cores.set, initargs=(cores.get(),)) as pool:
        later = pool.submit(second)
        return first(), later.result()
