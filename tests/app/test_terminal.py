"""The command as a process, with the streams that a shell can give it."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from resource import RLIMIT_AS, setrlimit

import pytest

from foldwise.cli.output import print_table

FULL = Path("/dev/full")


def foldwise(*arguments, **options):
    command = [sys.executable, "-m", "foldwise", *arguments]
    return subprocess.run(command, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options)


@pytest.fixture
def me(life, person, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    person.create_folder("請求 für")
    return life.add()


@pytest.mark.skipif(not FULL.exists(), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["status", "folders"])
def test_output_to_a_full_disk_is_named(me, command):
    with FULL.open("w") as full:
        done = foldwise(command, stdout=full)
    assert (done.returncode, done.stderr) == (2, b"Error: No space left on device.\n")


def test_a_closed_pipe_ends_it_quietly(me):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as closed:
        assert foldwise("folders", stdout=closed).stderr == b""


def test_a_terminal_without_the_script_still_gets_the_rest(me):
    done = foldwise("folders", env=os.environ | {"PYTHONIOENCODING": "latin-1"})
    assert "?? für".encode("latin-1") in done.stdout


def test_endless_input_is_refused_from_its_start(me):
    with Path("/dev/zero").open("rb") as endless:
        done = foldwise("classify", stdin=endless, preexec_fn=partial(setrlimit, RLIMIT_AS, (2**32, 2**32)))
    assert done.returncode == 2 and b"not a mail message" in done.stderr


def test_a_pipe_gets_each_row_on_one_line_without_padding(capsys):
    print_table((">Move", "Subject"), [(1, "long " * 99 + "end"), (2, "short")])
    assert capsys.readouterr().out == f"Move  Subject\n   1  {'long ' * 99}end\n   2  short\n"
