"""The optional parts of Foldwise, and the line that installs one."""

import json
import shlex
import sys
from importlib.util import find_spec
from urllib.parse import unquote, urlsplit

from foldwise.errors import FoldwiseError

FORECAST = ("autograd", "lightgbm", "matplotlib", "numba", "polars", "scipy")
MODULES = {
    "forecast": FORECAST,
    "neural": (*FORECAST, "jax", "optax"),
    "cluster": (*FORECAST, "distributed"),
    "notify": ("apprise",),
}


def require(extra: str, wanted_for: str) -> None:
    """Call it before any work is done."""
    if not all(map(find_spec, MODULES[extra])):
        raise FoldwiseError(f"{wanted_for} needs the extra `{extra}`. Run:\n  {install_line(extra)}")


def install_line(extra: str = "") -> str:
    """Installs into this environment, from wherever Foldwise came: on PyPI its name would be a stranger's."""
    from importlib.metadata import distribution

    installed, extras = distribution("foldwise"), f"[{extra}]" if extra else ""
    if (installed.read_text("INSTALLER") or "").strip() == "uv":  # Its environments have no pip.
        command = ["uv", "pip", "install", "--python", sys.executable]
    else:
        command = [sys.executable, "-m", "pip", "install"]
    origin = json.loads(installed.read_text("direct_url.json") or '{"url": "file:."}')  # PEP 610
    url = urlsplit(origin["url"])
    if vcs := origin.get("vcs_info"):
        source = [f"foldwise{extras} @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"]
    elif url.scheme != "file":
        source = [f"foldwise{extras} @ {origin['url']}"]
    elif origin.get("dir_info", {}).get("editable"):
        source = ["-e", unquote(url.path) + extras]
    else:
        source = [unquote(url.path) + extras]
    return shlex.join(command + source)
