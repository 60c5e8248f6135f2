"""The server that a sync tool copies into a Maildir, by that tool's settings in their usual places."""

import os
import re
from collections.abc import Iterator
from configparser import ConfigParser, Error
from contextlib import suppress
from pathlib import Path

from foldwise.mailboxes.files import typed_path
from foldwise.mailboxes.imap.location import Server

Section = dict[str, str]

_MBSYNC_SECTIONS = ("imapaccount", "imapstore", "maildirstore", "channel", "group")
_MBSYNC_SETTING = re.compile(r'(?m)^[ \t]*(\w+)[ \t]+((?:"[^"\n]*"|[^\s"])+)')


def mbsync_server(root: Path) -> str | None:
    for text in _settings("isyncrc", ".mbsyncrc"):
        sections = _mbsync_sections(text)
        for channel in (section for (kind, _), section in sections.items() if kind == "channel"):
            ends = [channel[end] for end in ("far", "near", "master", "slave") if end in channel]
            stores = [end.removeprefix(":").partition(":")[0] for end in ends]
            places = [sections.get(("maildirstore", store), {}) for store in stores]
            if not any(_is_at(place.get(key), root) for place in places for key in ("path", "inbox")):
                continue
            for remote in filter(None, (sections.get(("imapstore", store)) for store in stores)):
                remote = sections.get(("imapaccount", remote.get("account", "")), {}) | remote
                direct = remote.get("tlstype", remote.get("ssltype", "")).upper() == "IMAPS"
                return _location(remote.get("user"), remote.get("host"), remote.get("port"), direct)
    return None


def offlineimap_server(root: Path) -> str | None:
    for text in _settings("offlineimap/config", ".offlineimaprc"):
        settings = ConfigParser(interpolation=None, strict=False)
        with suppress(Error):
            settings.read_string(text)
        sections = {name: dict(section) for name, section in settings.items()}
        for account in sections.values():
            local = sections.get(f"Repository {account.get('localrepository')}", {})
            remote = sections.get(f"Repository {account.get('remoterepository')}", {})
            if _is_at(local.get("localfolders"), root):
                host = remote.get("remotehost", "imap.gmail.com" if remote.get("type") == "Gmail" else None)
                direct = settings.BOOLEAN_STATES.get(remote.get("ssl", "yes").lower(), True)
                return _location(remote.get("remoteuser"), host, remote.get("remoteport"), direct)
    return None


def _settings(in_config: str, in_home: str) -> Iterator[str]:
    config = typed_path(os.environ.get("XDG_CONFIG_HOME") or "~/.config")
    for path in (config / in_config, typed_path(f"~/{in_home}")):
        with suppress(OSError):
            yield path.read_text(errors="replace")


def _mbsync_sections(text: str) -> dict[tuple[str, str], Section]:
    sections: dict[tuple[str, str], Section] = {}
    section: Section = {}
    for key, quoted in _MBSYNC_SETTING.findall(text):
        key, value = key.lower(), quoted.replace('"', "")
        if key in _MBSYNC_SECTIONS:
            section = sections.setdefault((key, value), {})
        else:
            section[key] = value
    return sections


def _is_at(typed: str | None, root: Path) -> bool:
    return bool(typed and os.path.realpath(typed_path(typed)) == os.path.realpath(root))


def _location(user: str | None, host: str | None, port: str | None, direct_tls: bool) -> str | None:
    if not host:
        return None
    number = int(port) if port and port.isdecimal() else 993 if direct_tls else 143
    return str(Server(user or "USER", host, number, starttls=not direct_tls))
