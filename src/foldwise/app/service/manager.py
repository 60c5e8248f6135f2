"""What systemd and launchd have in common."""

import os
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from foldwise.errors import FoldwiseError
from foldwise.store.files import accounts_directory, replace_durably, writing

STARTING_SECONDS = 3.0  # A daemon that cannot start has ended by then.
ANSWER_SECONDS = 60
SIGNATURE = "Written by `foldwise service install`."


class Program(NamedTuple):
    arguments: list[str]
    environment: dict[str, str]


class ServiceState(NamedTuple):
    installed: bool
    running: bool
    detail: str = ""  # In the manager's own words.


def watch_program(arguments: Sequence[str]) -> Program:
    """This very Foldwise, on these very accounts. A manager's own PATH would lack password commands."""
    return Program(
        # Without -P, a folder named foldwise where the service starts would be imported in its place.
        [sys.executable, "-P", "-m", "foldwise", "watch", *arguments],
        {"FOLDWISE_HOME": str(accounts_directory().parent), "PATH": os.environ.get("PATH", os.defpath)},
    )


class Manager(ABC):
    file: Path
    log_command: str

    def install(self, program: Program) -> list[str]:
        """Also over an earlier one, which it restarts. Gives what the person should know."""
        text, notices = self.describe(program), []
        with writing(self.file):
            self.file.parent.mkdir(parents=True, exist_ok=True)
            if self.file.exists() and SIGNATURE not in self.file.read_text(errors="replace"):
                kept = self.file.rename(f"{self.file}.before")
                notices.append(f"The file that you had written there is now {kept}.")
        replace_durably(self.file, text)
        try:
            notices += self._start()
        except FoldwiseError as error:
            raise FoldwiseError(f"Wrote {self.file}, but could not start it. {error}") from error
        time.sleep(STARTING_SECONDS)
        if not (state := self.state()).running:
            raise FoldwiseError(
                f"It is installed, but did not stay up: {state.detail}. `{self.log_command}` says why."
            )
        return notices

    def remove(self) -> bool:
        """Tells whether there was one."""
        if not self.file.exists():
            return False
        try:
            self._stop()
        except FoldwiseError as error:
            raise FoldwiseError(f"Cannot stop the service, so {self.file} stays. {error}") from error
        self.file.unlink()
        return True

    def state(self) -> ServiceState:
        return ServiceState(True, *self._running()) if self.file.exists() else ServiceState(False, False)

    @abstractmethod
    def describe(self, program: Program) -> str:
        """The text of `file`, with `SIGNATURE` in it."""

    @abstractmethod
    def _start(self) -> list[str]: ...

    @abstractmethod
    def _stop(self) -> None: ...

    @abstractmethod
    def _running(self) -> tuple[bool, str]: ...


class Declined(FoldwiseError):
    """The manager's command ran, and failed."""


def ask(*command: str) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=ANSWER_SECONDS)
    except FileNotFoundError:
        raise FoldwiseError(
            f"This system has no {command[0]}. Have its own service manager run `foldwise watch`."
        ) from None
    except subprocess.TimeoutExpired:
        raise FoldwiseError(f"{command[0]} did not answer.") from None
    if done.returncode:
        raise Declined(f"`{' '.join(command)}` says: {done.stderr.strip().rstrip('.') or 'no'}.")
    return done.stdout
