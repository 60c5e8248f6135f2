"""Occasional work in a process of its own. Python would keep the memory that it takes for good."""

import json
import subprocess
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

from foldwise.app.watch.failures import describe_failure
from foldwise.errors import FoldwiseError

PATIENCE = 300


def run_in_child(work: Callable[..., Any], *arguments: object) -> Any:
    """Arguments and result travel as JSON, through pipes: a command line is there for every user to read."""
    task = json.dumps([work.__module__, work.__name__, arguments])
    command = [sys.executable, "-P", "-m", __name__]
    try:
        done = subprocess.run(
            command, input=task, capture_output=True, text=True, timeout=PATIENCE, check=True
        )
    except subprocess.SubprocessError as error:
        raise FoldwiseError("A process that Foldwise started hung, or was killed.") from error
    failure, result = json.loads(done.stdout.splitlines()[-1])
    if failure:
        raise FoldwiseError(failure)
    return result


def _serve() -> tuple[str | None, object]:
    module, name, arguments = json.load(sys.stdin)
    try:
        return None, getattr(import_module(module), name)(*arguments)
    except Exception as error:
        return describe_failure(error), None


if __name__ == "__main__":
    print(f"\n{json.dumps(_serve())}")
