"""The slow work of a worker that is itself a Blender. Nothing else imports this."""

from collections.abc import Callable
from typing import Any

from .assets import jobs as uses
from .perception import jobs as perception

TASKS: dict[str, Callable[..., Any]] = {task.__name__: task for task in (*perception.TASKS, *uses.TASKS)}
