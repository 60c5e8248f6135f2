import time

import pytest

from tests.support.life import Life
from tests.support.mail import DAY
from tests.support.person import MaildirPerson


@pytest.fixture
def person(tmp_path):
    return MaildirPerson(tmp_path / "mail")


@pytest.fixture
def life(person):
    life = Life(person)
    yield life
    if life.account:
        life.account.close()


@pytest.fixture
def me(life):
    """On the real clock, for commands."""
    life.now = time.time() - DAY
    return life.with_history()
