"""A systemd user unit."""

import os
from pathlib import Path

from foldwise.app.service.manager import SIGNATURE, Declined, Manager, Program, ask
from foldwise.errors import FoldwiseError

UNIT = "foldwise.service"
# Left out: ProtectSystem, PrivateTmp and their like. For a user's unit they need a user namespace
# (systemd.exec(5)), in which a new folder could not be given its Maildir's group. RestrictSUIDSGID would
# keep it from getting the setgid bit, and MemoryDenyWriteExecute breaks password managers that run on Node.
TEMPLATE = """\
# {signature} Put your own changes in `systemctl --user edit foldwise`.
[Unit]
Description=Foldwise mail sorter
StartLimitIntervalSec=0

[Service]
ExecStart={command}
{environment}
Restart=always
RestartSec=30
SyslogIdentifier=foldwise
UMask=0077
LimitCORE=0
NoNewPrivileges=yes
LockPersonality=yes
RestrictNamespaces=yes
RestrictRealtime=yes
RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6 AF_NETLINK
SystemCallArchitectures=native
SystemCallFilter=@system-service
SystemCallErrorNumber=EPERM

[Install]
WantedBy=default.target
"""


class Systemd(Manager):
    log_command = "journalctl --user -u foldwise"

    def __init__(self) -> None:
        self.file = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd/user", UNIT)

    def describe(self, program: Program) -> str:
        executable, *arguments = map(_quoted, program.arguments)
        # Variables are expanded in arguments alone (systemd.service(5), "Command lines").
        command = " ".join([executable, *(each.replace("$", "$$") for each in arguments)])
        lines = (f"Environment={_quoted(f'{name}={value}')}" for name, value in program.environment.items())
        return TEMPLATE.format(signature=SIGNATURE, command=command, environment="\n".join(lines))

    def _start(self) -> list[str]:
        try:
            _systemctl("daemon-reload")
        except Declined as error:
            raise FoldwiseError(f"{error} Log in as this user directly, not through su or sudo.") from error
        _systemctl("enable", UNIT)
        _systemctl("restart", UNIT)
        try:
            ask("loginctl", "--no-ask-password", "enable-linger")
        except FoldwiseError:
            return [f"It stops when you log out, until you run: sudo loginctl enable-linger {os.getuid()}"]
        return ["It starts with the machine, and goes on when you log out."]

    def _stop(self) -> None:
        _systemctl("disable", "--now", UNIT)

    def _running(self) -> tuple[bool, str]:
        lines = _systemctl("show", "--property=ActiveState,SubState", UNIT).splitlines()
        state = dict(line.split("=", 1) for line in lines)
        return state["ActiveState"] == "active", f"{state['ActiveState']} ({state['SubState']})"


def _systemctl(*arguments: str) -> str:
    return ask("systemctl", "--user", *arguments)


def _quoted(text: str) -> str:
    r"""As systemd.syntax(7) has it, and safe from specifiers such as %h.

    >>> print(_quoted('50% "off"'))
    "50%% \x22off\x22"
    """
    escaped = (
        each
        if each.isprintable() and each not in '"\\'
        else "".join(f"\\x{byte:02x}" for byte in os.fsencode(each))
        for each in text.replace("%", "%%")
    )
    return f'"{"".join(escaped)}"'
