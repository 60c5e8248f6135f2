"""Links that work once, and the browsers that they signed in."""

import secrets
from contextlib import suppress
from hashlib import sha256

from foldwise.app.page_access.page_file import Device, changing_page_file, read_page_file
from foldwise.durations import DAY, HOUR, MINUTE
from foldwise.errors import FoldwiseError

LINK_SECONDS = 5 * MINUTE
SIGN_IN_SECONDS = 400 * DAY  # Since the last visit. Chromium keeps no cookie for longer.
MOST_DEVICES = 50


def new_link(address: str, now: float) -> str:
    token = secrets.token_urlsafe(24)
    with changing_page_file() as kept:
        kept.tokens = {digest: end for digest, end in kept.tokens.items() if end > now}
        kept.tokens[_digest(token)] = now + LINK_SECONDS
    return f"{address}/?token={token}"


def sign_in(token: str, name: str, now: float, former: Device | None = None) -> str | None:
    """Spends a link's token, and gives the new cookie. `former` is what the browser was signed in as."""
    if _digest(token) not in read_page_file().tokens:  # A stranger's guess causes no write.
        return None
    cookie = secrets.token_urlsafe(32)
    with changing_page_file() as kept:
        # A clock that was set back must not lengthen a link's life.
        if not now < kept.tokens.pop(_digest(token), 0) <= now + LINK_SECONDS + MINUTE:
            return None
        device = Device(secrets.token_hex(3), name, _digest(cookie), now, now)
        others = [other for other in _current(kept.devices, now) if other != former]
        kept.devices = [device, *others][:MOST_DEVICES]
    return cookie


def signed_in(now: float) -> list[Device]:
    return _current(read_page_file().devices, now)


def find_device(cookie: str, now: float) -> Device | None:
    digest = _digest(cookie)
    return next((device for device in signed_in(now) if device.digest == digest), None)


def note_visit(device: Device, now: float) -> bool:
    """Once an hour at most, and tells whether it did."""
    if now - device.seen_at < HOUR:
        return False
    with suppress(FoldwiseError), changing_page_file() as kept:  # A full disk should not shut the page.
        for each in kept.devices:
            if each.id == device.id:
                each.seen_at = now
    return True


def revoke(code: str) -> list[Device]:
    """Signs out the device with this id, or "all". Then no link that was printed before works either."""
    with changing_page_file() as kept:
        revoked = [device for device in kept.devices if code.strip().lower() in (device.id, "all")]
        if not revoked and code.strip().lower() != "all":
            raise FoldwiseError(f"No device has the id {code}. `foldwise devices` lists them.")
        kept.devices, kept.tokens = [device for device in kept.devices if device not in revoked], {}
    return revoked


def _current(devices: list[Device], now: float) -> list[Device]:
    """The last seen comes first."""
    alive = (device for device in devices if now - device.seen_at < SIGN_IN_SECONDS)
    return sorted(alive, key=lambda device: -device.seen_at)


def _digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()
