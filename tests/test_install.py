"""What works with the base dependencies alone, and what is said where an extra is missing."""

import importlib.metadata
import json
import os
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from foldwise import extras

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
RUN = "from foldwise.cli.main import main; main()"
IMPORT_ALL = """
import importlib, pkgutil, foldwise
for module in pkgutil.walk_packages(foldwise.__path__, "foldwise.", onerror=lambda name: None):
    if not any(part in module.name for part in ("forecasting", "event_table", "__main__")):
        importlib.import_module(module.name)
"""


def distributions_for(requirements):
    found, waiting = {"foldwise"}, list(requirements)
    while waiting:
        requirement = Requirement(waiting.pop())
        name = canonicalize_name(requirement.name)
        if name not in found and (not requirement.marker or requirement.marker.evaluate({"extra": ""})):
            found.add(name)
            waiting += importlib.metadata.requires(name) or []
    return found


@pytest.fixture(scope="module")
def on_base():
    """Runs Python with every package hidden that a plain install does not bring."""
    base = distributions_for(PROJECT["dependencies"])
    hidden = [
        module
        for module, names in importlib.metadata.packages_distributions().items()
        if base.isdisjoint(map(canonicalize_name, names)) and module not in sys.stdlib_module_names
    ]
    assert {"polars", "numba", "scipy"} <= set(hidden)

    def run(script, *arguments, **variables):
        command = [sys.executable, "-c", f"import sys; sys.modules.update(dict.fromkeys({hidden}))\n{script}"]
        return subprocess.run(
            [*command, *arguments], capture_output=True, text=True, input="", env=os.environ | variables
        )

    return run


def test_all_but_the_forecasters_imports_on_the_base(on_base):
    assert on_base(IMPORT_ALL).stderr == ""


def test_a_persons_commands_and_bulk_learning_run_on_the_base(on_base, tmp_path):
    demo = on_base(RUN, "demo", "--dir", tmp_path / "ann", "--json")
    assert demo.returncode == 0, demo.stderr
    mail = Path(json.loads(demo.stdout)["mailbox"])
    for command in (
        ["replay", mail, "--report", tmp_path / "report.html"],
        ["outlook", "--ics"],
        ["digest"],
        ["tidy", "--dry-run"],
        ["provider", "learn", tmp_path / "%u" / mail.name],
        ["forecast", "train", "--help"],
    ):
        result = on_base(RUN, *command, FOLDWISE_HOME=str(tmp_path / "ann" / "state"))
        assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    "command",
    [["forecast", "simulate", "events.csv"], ["provider", "learn", "/mail/%u", "--events", "events"]],
)
def test_a_command_that_lacks_its_extra_prints_the_line_to_run(on_base, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = on_base(RUN, *command)
    assert result.returncode == 2
    assert result.stderr.splitlines()[-1].strip() == extras.install_line("forecast")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("installer", "origin", "line"),
    [
        ("pip", {"url": "file:///my%20code", "dir_info": {}}, "PY -m pip install '/my code[neural]'"),
        (
            "pip",
            {"url": "file:///code", "dir_info": {"editable": True}},
            "PY -m pip install -e /code[neural]",
        ),
        ("pip", {"url": "file:///f.whl", "archive_info": {}}, "PY -m pip install /f.whl[neural]"),
        ("pip", None, "PY -m pip install .[neural]"),
        (
            "uv",
            {"url": "https://example.org/f.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            "uv pip install --python PY 'foldwise[neural] @ git+https://example.org/f.git@abc'",
        ),
    ],
)
def test_the_line_installs_from_where_foldwise_came(installer, origin, line, tmp_path, monkeypatch):
    (tmp_path / "INSTALLER").write_text(f"{installer}\n")
    if origin:
        (tmp_path / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.setattr(
        importlib.metadata, "distribution", lambda _: importlib.metadata.Distribution.at(tmp_path)
    )
    monkeypatch.setattr(sys, "executable", "PY")
    assert shlex.split(extras.install_line("neural")) == shlex.split(line)
