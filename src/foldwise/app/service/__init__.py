"""Running `watch` under the system's service manager."""

import sys

from foldwise.app.service.launchd import Launchd
from foldwise.app.service.manager import Manager
from foldwise.app.service.systemd import Systemd


def service_manager() -> Manager:
    return Launchd() if sys.platform == "darwin" else Systemd()
