"""A launchd agent."""

import os
import plistlib
import re
import time
from pathlib import Path

from foldwise.app.service.manager import SIGNATURE, Declined, Manager, Program, ask

LABEL = "local.foldwise"
LOG = "Library/Logs/foldwise.log"
STOPPING_SECONDS = 25  # launchd kills it after 20.


class Launchd(Manager):
    log_command = f"tail ~/{LOG}"

    def __init__(self) -> None:
        self.file = Path.home() / "Library/LaunchAgents" / f"{LABEL}.plist"
        self._domain = f"gui/{os.getuid()}"
        self._target = f"{self._domain}/{LABEL}"

    def describe(self, program: Program) -> str:
        agent = {
            "Label": LABEL,
            "ProgramArguments": program.arguments,
            "EnvironmentVariables": program.environment,
            "KeepAlive": True,
            "ThrottleInterval": 30,
            "Umask": 0o077,
            "StandardOutPath": str(Path.home() / LOG),
            "StandardErrorPath": str(Path.home() / LOG),
        }
        return f"{plistlib.dumps(agent).decode()}<!-- {SIGNATURE} -->\n"

    def _start(self) -> list[str]:
        self._stop()
        ask("launchctl", "enable", self._target)
        ask("launchctl", "bootstrap", self._domain, str(self.file))
        return ["It runs whenever you are logged in."]

    def _stop(self) -> None:
        if self._loaded() is None:
            return
        ask("launchctl", "bootout", self._target)
        # That may return before the agent has gone, and until then no other can take its label.
        deadline = time.monotonic() + STOPPING_SECONDS
        while self._loaded() is not None and time.monotonic() < deadline:
            time.sleep(0.2)

    def _running(self) -> tuple[bool, str]:
        state = re.search(r"^\s*state = (.*)", self._loaded() or "", re.MULTILINE)
        return bool(state and state[1] == "running"), state[1] if state else "not loaded"

    def _loaded(self) -> str | None:
        try:
            return ask("launchctl", "print", self._target)
        except Declined:
            return None
