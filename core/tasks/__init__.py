"""The slow work, as the worker offers it. Arguments and results are what a message can hold.

A job waits for its imports, so each task brings in only its own.
"""

from collections.abc import Callable
from typing import Any

from ..felt import jobs as felt
from ..measures import jobs as measuring
from ..perception import jobs as perception
from ..surveys import jobs as surveys

TASKS: dict[str, Callable[..., Any]] = {
    task.__name__: task for module in (felt, measuring, perception, surveys) for task in module.TASKS
}
