"""The options of `web`, `watch` and `service install`. Each can come from the environment."""

from collections.abc import Callable
from dataclasses import dataclass
from ipaddress import ip_address, ip_network
from pathlib import Path
from typing import Any, TypeVar

import click

from foldwise.app.page_access.exposure import Exposure
from foldwise.app.page_access.public_url import PublicUrl
from foldwise.errors import FoldwiseError

Command = TypeVar("Command", bound=Callable[..., Any])
PORT = click.IntRange(0, 65535)


class _Listed(click.types.StringParamType):
    """In the environment, several are separated by commas: an account's name may hold a space."""

    def split_envvar_value(self, rv: str) -> list[str]:
        return [each.strip() for each in rv.split(",") if each.strip()]


def _address(text: str) -> str:
    return "127.0.0.1" if text == "localhost" else str(ip_address(text.strip("[] ")))


def _networks(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> tuple[str, ...]:
    try:
        return tuple(str(ip_network(text.strip(), strict=False)) for text in texts)
    except ValueError as error:
        raise click.BadParameter(f"{error}.") from error


def _option(flag: str, help: str, *name: str, **settings: Any) -> Callable[[Command], Command]:
    variable = "FOLDWISE" + flag[1:].replace("-", "_").upper()
    return click.option(flag, *name, help=help, envvar=variable, show_envvar=True, **settings)


PAGE = (
    click.argument("names", metavar="[NAME]...", nargs=-1, type=_Listed(), envvar="FOLDWISE_ACCOUNTS"),
    _option("--port", "The page's port; by default, the one that it last had.", type=PORT),
    _option("--public-url", "The https:// address at which your proxy offers the page.", metavar="URL"),
    _option(
        "--host",
        "Where the page listens, if not on 127.0.0.1. It needs --public-url.",
        type=_address,
        metavar="IP",
        default="127.0.0.1",
    ),
    _option(
        "--proxy",
        "The proxy's address or network, if it is not on this machine.",
        "proxies",
        type=_Listed(),
        callback=_networks,
        metavar="IP",
        multiple=True,
    ),
)
WATCH = (
    _option("--web", "Also serve the page. --public-url implies it.", is_flag=True),
    *PAGE,
    _option("--health-port", "Serve /health and /metrics on this port.", type=PORT),
    _option("--health-host", "Where, if not on 127.0.0.1.", type=_address, metavar="IP", default="127.0.0.1"),
    _option("--notify", "Push what needs you to this Apprise address.", metavar="URL"),
    _option(
        "--notify-file",
        "A file that holds that address, which may hold a secret.",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
    ),
    _option("--notify-subjects", "Let notifications name senders and subjects.", is_flag=True),
)


def options(*each: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(each):
            command = option(command)
        return command

    return decorate


@dataclass
class PageOptions:
    names: tuple[str, ...]
    port: int | None
    public_url: str | None
    host: str
    proxies: tuple[str, ...]

    def exposure(self) -> Exposure:
        return Exposure(
            self.host, PublicUrl.parse(self.public_url) if self.public_url else None, self.proxies
        )


@dataclass
class WatchOptions(PageOptions):
    web: bool
    health_port: int | None
    health_host: str
    notify: str | None
    notify_file: Path | None
    notify_subjects: bool

    def __post_init__(self) -> None:
        """Refuses what is wrong before anything starts."""
        from foldwise.app.accounts import choose_names

        self.web |= bool(self.public_url)
        if self.web:
            self.exposure()
        if _typed("names"):  # Those in the environment are waited for: a container starts before its `add`.
            for name in self.names:
                choose_names(name)
        for given, needed, complaint in (
            ("port", self.web, "--port goes with --web."),
            ("host", self.web, "--host goes with --public-url."),
            ("proxies", self.public_url, "--proxy goes with --public-url."),
            ("health_host", self.health_port is not None, "--health-host goes with --health-port."),
            ("notify_subjects", self.notify or self.notify_file, "--notify-subjects goes with --notify."),
        ):
            if _typed(given) and not needed:
                raise click.UsageError(complaint)

    def notify_address(self) -> str | None:
        """What was typed comes before the environment."""
        if not self.notify_file or (self.notify and _typed("notify")):
            return self.notify and self.notify.strip()
        if address := self.notify_file.read_text("utf-8-sig", errors="replace").strip():
            return address
        raise FoldwiseError(f"{self.notify_file} is empty. It should hold an Apprise address.")

    def as_arguments(self) -> list[str]:
        """For `watch`, from any folder. `notify` is left out, since it may hold a secret."""
        values = {
            "--port": self.port if self.web else None,
            "--public-url": self.public_url,
            "--host": self.host if self.public_url else None,
            "--health-port": self.health_port,
            "--health-host": None if self.health_port is None else self.health_host,
            "--notify-file": self.notify_file and self.notify_file.absolute(),
        }
        flags = {"--web": self.web, "--notify-subjects": self.notify_subjects and self.notify_file}
        return [
            *(flag for flag, given in flags.items() if given),
            *(f"{flag}={value}" for flag, value in values.items() if value is not None),
            *(f"--proxy={proxy}" for proxy in self.proxies if self.public_url),
            *(["--", *self.names] if self.names else []),
        ]


def _typed(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE
