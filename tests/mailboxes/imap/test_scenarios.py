"""The scenarios that hold on every kind of mailbox, on Dovecot with `INBOX.` names and without MOVE.

FOLDWISE_ALL_SERVERS=1 runs them on every server.
"""

import os

import pytest

from tests.app.conftest import life  # noqa: F401
from tests.app.scenarios import *  # noqa: F403
from tests.support.imap_client import ImapPerson


@pytest.fixture
def person(any_rig):
    return ImapPerson(any_rig.client, any_rig.location)


if "FOLDWISE_ALL_SERVERS" not in os.environ:
    pytestmark = pytest.mark.parametrize("any_rig", ["dotted-without-move"], indirect=True)
