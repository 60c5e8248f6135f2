"""The service's files are checked for real; the managers are stand-ins that note their arguments."""

import plistlib
import shutil
import subprocess
import sys

import pytest

from foldwise.app.service import manager
from foldwise.app.service.launchd import Launchd
from foldwise.cli import service
from foldwise.cli.watch import command as watch
from tests.support.daemon import foldwise

STAND_IN = """\
#!/bin/sh
echo "${0##*/} $*" >> "$HOME/calls"
case "$*" in
  *"$REFUSED"*) echo "No medium found" >&2; exit 1;;
  *show*) echo "ActiveState=$ACTIVE"; echo "SubState=some";;
  bootstrap*) : > "$HOME/loaded";;
  bootout*) /bin/rm "$HOME/loaded";;
  print*) [ -e "$HOME/loaded" ] && echo "  state = running";;
esac
"""
ANALYZE = shutil.which("systemd-analyze")


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("systemctl", "loginctl", "launchctl"):
        (tmp_path / name).write_text(STAND_IN)
        (tmp_path / name).chmod(0o700)
    settings = {
        "HOME": tmp_path,
        "PATH": tmp_path,
        "XDG_CONFIG_HOME": "",
        "REFUSED": "nothing",
        "ACTIVE": "active",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(manager, "STARTING_SECONDS", 0)
    return tmp_path


def test_the_unit_is_written_enabled_and_removed(home, private_home):
    unit, address = home / ".config/systemd/user/foldwise.service", private_home / "notifications/address"
    assert "not installed" in foldwise("service", "status", status=1)
    unit.parent.mkdir(parents=True)
    unit.write_text("My own")
    foldwise("service", "install", "--web", "--notify", "json://me:hunter2@localhost:1")
    assert unit.with_suffix(".service.before").read_text() == "My own"
    assert "hunter2" not in unit.read_text()
    assert f'"--web" "--notify-file={address}"' in unit.read_text()
    assert address.stat().st_mode & 0o777 == 0o600
    assert "is running" in foldwise("service", "status")
    foldwise("service", "remove")
    assert (unit.exists(), address.exists()) == (False, False)
    assert [line for line in (home / "calls").read_text().splitlines() if "show" not in line] == [
        "systemctl --user daemon-reload",
        "systemctl --user enable foldwise.service",
        "systemctl --user restart foldwise.service",
        "loginctl --no-ask-password enable-linger",
        "systemctl --user disable --now foldwise.service",
    ]


def test_what_goes_wrong_is_said(home, monkeypatch):
    assert "--public-url" in foldwise("service", "install", "--web", "--host", "0.0.0.0", status=2)
    assert not (home / ".config").exists()
    monkeypatch.setenv("REFUSED", "linger")
    assert "stops when you log out" in foldwise("service", "install")
    monkeypatch.setenv("ACTIVE", "activating")
    assert "did not stay up" in foldwise("service", "install", status=2)
    assert "not running" in foldwise("service", "status", status=1)
    monkeypatch.setenv("REFUSED", "daemon-reload")
    assert "No medium found" in foldwise("service", "install", status=2)
    (home / "systemctl").unlink()
    assert "has no systemctl" in foldwise("service", "install", status=2)


@pytest.mark.skipif(not ANALYZE, reason="systemd-analyze is not installed (Debian: systemd)")
def test_systemd_accepts_the_unit_and_reads_odd_paths_as_they_are(home, monkeypatch):
    python, data = home / "my tools 100% é/python", home / 'da"ta %h $HOME\\'
    python.parent.mkdir()
    python.symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setenv("FOLDWISE_HOME", str(data))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(home))
    unit = home / "foldwise.service"
    unit.write_text(foldwise("service", "install", "--dry-run", "--public-url", "mail.example"))
    verify = [ANALYZE, "--user", "verify", unit]
    checked = subprocess.run(verify, capture_output=True, text=True)
    assert (checked.returncode, "foldwise" in checked.stderr) == (0, False), checked.stderr
    monkeypatch.setenv("SYSTEMD_LOG_LEVEL", "debug")  # It then prints the unit as it understood it.
    assert f"FOLDWISE_HOME={data}\n" in subprocess.run(verify, capture_output=True, text=True).stdout


def test_the_agent_gives_watch_the_same_options(home, monkeypatch, account, private_home):
    monkeypatch.setattr(service, "service_manager", Launchd)
    monkeypatch.setenv("FOLDWISE_HEALTH_PORT", "9000")
    typed = ["--web", "--port=8025", "--public-url=https://mail.example", "--proxy=10.0.0.0/8", "home"]
    for _ in range(2):
        assert ".before" not in foldwise("service", "install", *typed)
    agent = plistlib.loads(Launchd().file.read_bytes())
    expected = watch.make_context("watch", typed).params
    monkeypatch.delenv("FOLDWISE_HEALTH_PORT")
    assert watch.make_context("watch", agent["ProgramArguments"][5:]).params == expected
    assert agent["EnvironmentVariables"]["FOLDWISE_HOME"] == str(private_home)
    foldwise("service", "remove")
    assert ((home / "calls").read_text().count("bootout"), Launchd().file.exists()) == (2, False)
