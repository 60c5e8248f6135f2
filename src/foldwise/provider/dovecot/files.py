"""Writes the Sieve scripts, the hook and the settings that tie them into one Dovecot."""

import re
import socket as sockets
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from foldwise.app.tidy.delivery import DELIVERY_FOLDERS
from foldwise.errors import FoldwiseError
from foldwise.mail.limits import READ_BYTES
from foldwise.mailboxes.imap.names import SLASH_IN_A_NAME
from foldwise.provider import spool
from foldwise.provider.dovecot.site import Site, program, run
from foldwise.provider.setup_errors import trying_to

HOOK = "foldwise"
DEADLINE = 1  # Seconds. Dovecot's own limit, sieve_execute_exec_timeout, is 10 by default.
SILENT_AFTER = 2  # Seconds without a heartbeat, after which the hook no longer asks.


class Written(NamedTuple):
    version: str
    settings: Path
    scripts: list[Path]
    hook: Path
    link: Path | None  # Where the hook must also be, if Dovecot runs its programs from another folder.


def write_files(directory: Path, socket: Path, site: Site) -> Written:
    directory, socket = directory.absolute(), socket.absolute()
    if not re.fullmatch(r"[\w./+-]+", str(directory)):
        raise FoldwiseError(
            f"Dovecot's settings cannot hold {directory}: use letters, digits and ./+-_ only."
        )
    hook = directory / "bin" / HOOK
    programs = Path(site.program_folder or hook.parent)
    templates = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["perl"] = _perl_string
    templates.filters["sieve"] = _sieve_string
    templates.globals.update(_hook_values(socket), site=site, directory=directory, programs=programs)
    written = Written(
        site.version,
        directory / "foldwise.conf",
        [directory / "sort.sieve", directory / "learn.sieve"],
        hook,
        None if programs == hook.parent else programs / HOOK,
    )
    sources = {written.settings: f"{site.version}.conf", hook: "hook.pl"} | {
        s: s.name for s in written.scripts
    }
    texts = {path: templates.get_template(source).render() for path, source in sources.items()}
    with trying_to(f"write to {directory}"):
        for folder in (directory, hook.parent):
            if not folder.is_dir():
                folder.mkdir(parents=True)
                folder.chmod(0o755)
        for path, text in texts.items():
            draft = path.with_suffix(".new")  # Dovecot may be running the old one.
            draft.write_text(text, encoding="utf-8")
            draft.chmod(0o755 if path == hook else 0o644)
            draft.replace(path)
        _compile(written)
    return written


def _hook_values(socket: Path) -> dict[str, object]:
    family = int(sockets.AF_UNIX)
    return {
        "hook": HOOK,
        "kind_folders": DELIVERY_FOLDERS,
        "perl": program("perl"),
        "sieve_test": program("sieve-test"),
        "socket": socket,
        "spool": spool.spool_of(socket),
        "spool_format": spool.FORMAT,
        "heartbeat": spool.HEARTBEAT,
        "slash": SLASH_IN_A_NAME,
        "read_bytes": READ_BYTES,
        "deadline": DEADLINE,
        "silent_after": SILENT_AFTER,
        "abandoned_after": spool.KEPT_FOR,
        "af_unix": family,
        "sock_stream": int(sockets.SOCK_STREAM),
        # The start of a sockaddr_un: the BSDs put a length before the family.
        "address_head": family.to_bytes(2, sys.byteorder if sys.platform == "linux" else "big").hex(),
    }


def _perl_string(value: object) -> str:
    r"""
    >>> print(_perl_string("Ann's $HOME"))
    'Ann\'s $HOME'
    """
    return "'" + re.sub(r"['\\]", r"\\\g<0>", str(value)) + "'"


def _sieve_string(value: str) -> str:
    r"""
    >>> print(_sieve_string("INBOX\\Lists"))
    "INBOX\\Lists"
    """
    return '"' + re.sub(r'["\\]', r"\\\g<0>", value) + '"'


def _compile(written: Written) -> None:
    """Mail processes cannot write beside the scripts, and would compile them for every message."""
    with NamedTemporaryFile("w", suffix=".conf") as config:
        if written.version == "2.4":
            config.write("dovecot_config_version = 2.4.0\ndovecot_storage_version = 2.4.0\n")
        config.write(f"!include {written.settings}\n")
        config.flush()
        for script in written.scripts:
            run("sievec", "-c", config.name, script)
            script.with_suffix(".svbin").chmod(0o644)
