"""`classify --header` lets every message through, and no sender's own header."""

import os
import resource
import signal
import subprocess
import sys
import time

import pytest

from foldwise.cli import classify
from foldwise.mail.limits import READ_BYTES
from tests.support.commands import run
from tests.support.life import letter

BILL = letter("bill", 0)
FORGED = b"X-Foldwise-Folder: Travel,\n surely\n"


@pytest.mark.parametrize("arguments", [["nobody"], ["me", "too"], ["--heder"]])
def test_a_forged_header_does_not_survive_a_failure(arguments):
    result = run("classify", *arguments, "--header", stdin=FORGED + BILL + FORGED)
    assert result.stdout_bytes == BILL + FORGED and "no folder" in result.stderr


@pytest.mark.parametrize("length", [READ_BYTES - 20, READ_BYTES - 4, 3 * READ_BYTES])
def test_nor_does_one_far_down(length):
    padding = b"A: " + b"x" * length + b"\n"
    long_one = FORGED[:-1] + padding
    assert (
        run("classify", "--header", stdin=padding + long_one + FORGED + BILL).stdout_bytes == padding + BILL
    )


@pytest.mark.parametrize("fault", [lambda: os.kill(os.getpid(), signal.SIGKILL), lambda: time.sleep(60)])
def test_the_message_outlives_a_crash_or_a_hang(monkeypatch, fault):
    monkeypatch.setattr(classify, "DEADLINE", 1)
    monkeypatch.setattr(classify, "_decide", lambda *_: fault())
    assert run("classify", "--header", stdin=FORGED + BILL).stdout_bytes == BILL


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap")
def test_the_message_comes_out_under_a_memory_cap(life):
    life.add()
    large = BILL + b"An attachment\n" * 100_000
    output = subprocess.check_output(
        [sys.executable, "-m", "foldwise", "classify", "--header"],
        input=FORGED + large,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (100 * 2**20,) * 2),
    )
    assert output.removeprefix(b"X-Foldwise-Folder: INBOX\n") == large
