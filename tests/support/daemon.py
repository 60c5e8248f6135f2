"""Commands as a person runs them, and `watch` as a process of its own."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

import requests
from click.testing import CliRunner

from foldwise.cli.main import main
from tests.support.servers import wait_until


def foldwise(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def session():
    client = requests.Session()
    client.trust_env = False
    return client


@contextmanager
def watching(log, *arguments, **environment):
    """Gives a function that waits for a pattern in the log."""
    command = [sys.executable, "-m", "foldwise", "watch", *arguments]
    with (
        log.open("w") as file,
        subprocess.Popen(command, stdout=file, stderr=file, env=os.environ | environment) as process,
    ):

        def logged(pattern):
            assert process.poll() is None, log.read_text()
            return re.search(pattern, log.read_text())

        try:
            yield lambda pattern: wait_until(lambda: logged(pattern))
        finally:
            process.terminate()
    assert process.returncode == 0, log.read_text()
