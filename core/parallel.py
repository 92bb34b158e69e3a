"""Work on several cores, by threads. For workers, never for Blender's own process.

numpy, Embree and GEOS let other threads run meanwhile. A worker's BLAS keeps to one thread, so these are all it has.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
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


def as_ready(
    function: Callable[[Item], Result], items: Iterable[Item], most: int = _MOST_THREADS
) -> Iterator[tuple[int, Result]]:
    """Each item's number and result, as they come. At `most` that many are worked on at a time."""
    items = list(items)
    if (threads := min(cores.get(), len(items), most)) < 2:
        yield from enumerate(map(function, items))
        return
    pool = ThreadPoolExecutor(threads, initializer=cores.set, initargs=(cores.get() // threads,))
    try:
        numbers = {pool.submit(function, item): number for number, item in enumerate(items)}
        for future in as_completed(numbers):
            if future.exception():
                # That of the first item which fails, as on one core.
                next(each for each in numbers if each.exception()).result()
            yield numbers.pop(future), future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def in_parallel(
    function: Callable[[Item], Result], items: Iterable[Item], report: Callable[[float], None] = lambda _: None
) -> list[Result]:
    """The result for each item, in order. `report` is told the share that is done."""
    items, results = list(items), {}
    for number, result in as_ready(function, items):
        results[number] = result
        report(len(results) / len(items))
    return [results[number] for number in range(len(items))]


def at_once(first: Callable[[], Result], second: Callable[[], Other]) -> tuple[Result, Other]:
    """What both return. Each may use every core, as one of them will end sooner."""
    if cores.get() < 2:
        return first(), second()
    with ThreadPoolExecutor(1, initializer=cores.set, initargs=(cores.get(),)) as pool:
        later = pool.submit(second)
        return first(), later.result()
