"""What a Dovecot installation has set already, as `doveconf` reports it."""

import re
import shutil
import subprocess
from itertools import count
from pathlib import Path
from typing import Self

from foldwise.errors import FoldwiseError
from foldwise.mailboxes.imap.names import SPECIAL_USE

VERSIONS = ("2.3", "2.4")
_VARIABLES = {"%{home}": "%h", "%{user}": "%u", "%{user|username}": "%n", "%{user|domain}": "%d"}

Settings = dict[str, str]  # By path, such as "namespace inbox/prefix".


def program(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise FoldwiseError(
        f"The program {name} is not installed. Run this where Dovecot and its Sieve plugin are."
    )


def run(name: str, *arguments: str | Path) -> str:
    ran = subprocess.run([program(name), *arguments], capture_output=True, text=True, errors="replace")
    if ran.returncode:
        raise FoldwiseError(f"{name} failed: {ran.stderr.strip()}")
    return ran.stdout


def parse_settings(text: str) -> Settings:
    r"""
    >>> parse_settings('a = 1\nnamespace {\n  prefix = "x "\n}\nnamespace {\n  prefix = y\n}')
    {'a': '1', 'namespace 1/prefix': 'x ', 'namespace 4/prefix': 'y'}
    """
    settings: Settings = {}
    sections: list[str] = []
    for number, line in enumerate(map(str.strip, text.splitlines())):
        if setting := re.fullmatch(r"([^\s#]+) =(.*)", line):
            settings["/".join([*sections, setting[1]])] = _unquoted(setting[2].strip())
        elif line.endswith(" {"):
            kind, _, name = line.removesuffix(" {").partition(" ")
            name = _unquoted(name) or (str(number) if kind == "namespace" else "")
            sections.append(f"{kind} {name}".strip())
        elif line == "}":
            sections.pop()
    return settings


def with_short_variables(path: str) -> str:
    """Spells Dovecot 2.4's variables as 2.3 does.

    >>> with_short_variables("/srv/%{user | domain}/%n")
    '/srv/%d/%n'
    """
    return re.sub(r"%\{.*?\}", lambda found: _VARIABLES.get(found[0].replace(" ", ""), found[0]), path)


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if text.startswith('"') else text


class Site:
    def __init__(self, version: str, settings: Settings) -> None:
        self.version, self._settings = version, settings
        namespaces = {key.partition("/")[0] for key in settings if key.startswith("namespace ")}
        self._inbox = next((each for each in namespaces if settings.get(f"{each}/inbox") == "yes"), "")
        self._others = sorted(namespaces - {self._inbox})

    @classmethod
    def read(cls, config: Path | None) -> Self:
        text = run("doveconf", "-n", *(["-c", str(config)] if config else []))
        version = re.match(r"# (\d+\.\d+)", text)
        if not version or version[1] not in VERSIONS:
            raise FoldwiseError(f"Foldwise knows the settings of Dovecot {' and '.join(VERSIONS)} only.")
        return cls(version[1], parse_settings(text))

    @property
    def prefix(self) -> str:
        return self._in_inbox("prefix")

    @property
    def separator(self) -> str:
        """Unless it is set, it is the store's own: a dot in Maildir++, and otherwise a slash."""
        if self.version == "2.3":
            location = self._in_inbox("location") or self._in_inbox("mail_location") or "maildir:"
            dotted = location.startswith("maildir:") and not re.search(":LAYOUT=(fs|index)", location)
        else:
            driver = self._in_inbox("mail_driver") or "maildir"
            dotted = driver == "maildir" and self._in_inbox("mailbox_list_layout") not in ("fs", "index")
        return self._in_inbox("separator") or ("." if dotted else "/")

    @property
    def foreign_prefixes(self) -> list[str]:
        """Of the other namespaces, each up to its first variable."""
        prefixes = (re.split(r"[%$]", self._settings.get(f"{each}/prefix", ""))[0] for each in self._others)
        return [prefix for prefix in prefixes if not self.prefix.startswith(prefix)]

    @property
    def roles(self) -> dict[str, str]:
        """By Dovecot's name for each special-use folder."""
        return {
            self.prefix + found[1]: SPECIAL_USE[use]
            for key, uses in self._settings.items()
            if (found := re.fullmatch(rf"{re.escape(self._inbox)}/mailbox (.*)/special_use", key))
            for use in uses.lower().split()
            if use in SPECIAL_USE
        }

    @property
    def script_folder(self) -> str:
        return self._personal_scripts()[0]

    @property
    def active_script(self) -> str:
        return self._personal_scripts()[1]

    @property
    def program_folder(self) -> str | None:
        return self._settings.get(self._sieve("sieve_execute_bin_dir"))

    @property
    def script_extensions(self) -> str:
        """Those that personal scripts may use, as sieve-test takes them; a dry run has no plugins."""
        names = self._words(self._sieve("sieve_extensions"))
        plugged = re.compile(r"-|\+?(vnd\.dovecot\.(execute|filter|pipe|imapsieve)|imapsieve)$")
        return " ".join(f"+{name.lstrip('+')}" for name in names or ["copy"] if not plugged.match(name))

    def extensions_to_add(self, sign: str) -> list[str]:
        """To the global ones, which personal scripts may not use; so any that they use stay out."""
        personal = [name.lstrip("+") for name in self._words(self._sieve("sieve_extensions"))]
        needed = ("vnd.dovecot.execute", "vnd.dovecot.environment")
        return [sign + name for name in needed if name not in personal]

    def joined(self, key: str, *additions: str) -> str:
        return " ".join(dict.fromkeys([*self._words(key), *additions]))

    def joined_for(self, protocol: str, key: str, *additions: str) -> str:
        own = f"protocol {protocol}/{key}"
        return self.joined(own if own in self._settings else key, *additions)

    def free_key(self, pattern: str, directory: Path, taken_by: str | None = None) -> str:
        """The first of 2.3's numbered settings that is unset, or names a file in `directory` already."""
        for number in count(1):
            suffix = "" if number == 1 and pattern.endswith("{}") else number
            ours = self._settings.get(f"plugin/{pattern.format(suffix)}", "").startswith(f"file:{directory}/")
            if ours or f"plugin/{(taken_by or pattern).format(suffix)}" not in self._settings:
                break
        return pattern.format(suffix)

    def _personal_scripts(self) -> tuple[str, str]:
        if self.version == "2.3":
            location, *options = self._settings.get("plugin/sieve", "file:~/sieve").split(";")
            folder = location.removeprefix("file:")
            active = next(
                (each.removeprefix("active=") for each in options if each.startswith("active=")), ""
            )
            if not active and folder.endswith(".sieve"):
                folder, active = self._settings.get("plugin/sieve_dir", "~/sieve"), folder
        else:
            storages = (key.rpartition("/")[0] for key in self._settings if key.startswith("sieve_script "))
            own = next((s for s in storages if self._settings.get(f"{s}/type", "personal") == "personal"), "")
            folder = self._settings.get(f"{own}/path", "~/sieve")
            active = self._settings.get(f"{own}/active_path", "")
        return _path_for_hook(folder), _path_for_hook(active or "~/.dovecot.sieve")

    def _in_inbox(self, key: str) -> str:
        return self._settings.get(f"{self._inbox}/{key}") or self._settings.get(key, "")

    def _sieve(self, key: str) -> str:
        return f"plugin/{key}" if self.version == "2.3" else key

    def _words(self, key: str) -> list[str]:
        """A list's members; 2.4 may print a list as a section."""
        chosen = (name for name, value in self._settings.items() if value == "yes")
        members = [name.removeprefix(f"{key}/") for name in chosen if name.startswith(f"{key}/")]
        return members or self._settings.get(key, "").replace(",", " ").split()


def _path_for_hook(path: str) -> str:
    short = with_short_variables(path)
    if not re.match(r"[/~]|%h", short) or re.search(r"%[^hund]", short):
        raise FoldwiseError(
            f"The hook reads people's own Sieve scripts to let them win, and cannot find them by {path!r}. "
            "It takes a file's path, with variables for the home, the user, and the user's name and domain."
        )
    return short
