"""Where the daemon listens, and who may reach it there."""

import os
import secrets
import shutil
import socket
import sys
from pathlib import Path

from foldwise.errors import FoldwiseError
from foldwise.provider.access import Access
from foldwise.provider.setup_errors import trying_to
from foldwise.provider.spool import HEARTBEAT, spool_of
from foldwise.store.files import open_private

SHORTEST_TOKEN = 16


def listen_on_socket(path: Path, access: Access) -> socket.socket:
    if access.system_users and sys.platform != "linux":
        raise FoldwiseError("Only on Linux can Foldwise tell which system user is calling.")
    group = access.group
    listener, spool = socket.socket(socket.AF_UNIX), spool_of(path)
    with trying_to(f"listen on {path}"):
        _clear_the_way(path)
        spool.mkdir(0o700, exist_ok=True)
        if spool.is_symlink() or spool.stat().st_uid != os.geteuid():
            raise FoldwiseError(f"{spool} must be a folder that belongs to the user who runs the daemon.")
        listener.bind(str(path))  # Nobody can connect until it listens.
        if group:
            try:
                for each in (path, spool):
                    shutil.chown(each, group=group)
            except LookupError as error:
                raise FoldwiseError(f"There is no group {group}.") from error
        (spool / HEARTBEAT).touch(0o600)  # Before anyone else can take the name.
        path.chmod(0o666 if access.system_users else 0o660 if group else 0o600)
        # Others may add files, but not list them or replace another's; the daemon's group can read them.
        spool.chmod(0o3733 if access.system_users else 0o3730 if group else 0o700)
        listener.listen()
    return listener


def listen_on_loopback(port: int) -> socket.socket:
    with trying_to(f"listen on port {port}"):
        return socket.create_server(("127.0.0.1", port))


def read_token(path: Path) -> str:
    """Makes one if the file is not there."""
    with trying_to(f"read the token in {path}"):
        if not path.exists():
            with open(path, "x", opener=open_private) as file:
                file.write(secrets.token_urlsafe(32) + "\n")
        token = path.read_text("utf-8-sig", errors="replace").strip()
        if path.stat().st_mode & 0o007:
            raise FoldwiseError(f"Everyone on this machine can read {path}. Run: chmod o= {path}")
    if len(token) < SHORTEST_TOKEN or not (token.isascii() and token.isprintable()):
        raise FoldwiseError(f"{path} must hold one line of at least {SHORTEST_TOKEN} ASCII characters.")
    return token


def _clear_the_way(path: Path) -> None:
    """A daemon that was killed leaves its socket behind."""
    if not path.exists():
        return
    if not path.is_socket():
        raise FoldwiseError(f"{path} exists, and is not a socket.")
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        try:
            probe.connect(str(path))
        except ConnectionRefusedError:
            path.unlink()
        else:
            raise FoldwiseError(f"Another daemon is listening on {path}.")
