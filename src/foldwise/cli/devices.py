"""`foldwise devices`"""

import time

import click

from foldwise.app.page_access.devices import revoke, signed_in
from foldwise.app.page_access.page_file import Device
from foldwise.app.wording import counted
from foldwise.cli.options import json_option
from foldwise.cli.output import print_json, print_table, say
from foldwise.cli.wording import iso_time, local_time


@click.command()
@click.option("--revoke", "code", metavar="ID|all", help="Sign this device out, at once.")
@json_option
def command(code: str | None, as_json: bool) -> None:
    """List the browsers that are signed in to the page, or sign one out."""
    revoked = [] if code is None else revoke(code)
    devices = signed_in(time.time())
    if as_json:
        print_json({"devices": list(map(_as_json, devices)), "revoked": list(map(_as_json, revoked))})
    elif code is not None:
        say(f"Signed out {revoked[0].name if len(revoked) == 1 else counted(len(revoked), 'device')}.")
    elif devices:
        rows = ((one.id, one.name, local_time(one.signed_in_at), local_time(one.seen_at)) for one in devices)
        print_table(("Id", "Device", "Signed in", "Last seen"), rows)
    else:
        say("No device is signed in. `foldwise web --link` gives a link that signs one in.")


def _as_json(device: Device) -> dict[str, str]:
    times = {"signed_in_at": iso_time(device.signed_in_at), "seen_at": iso_time(device.seen_at)}
    return {"id": device.id, "name": device.name, **times}
