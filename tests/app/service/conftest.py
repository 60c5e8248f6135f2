import time

import pytest

from foldwise.app.accounts import create_account
from foldwise.app.rules import add_rule
from foldwise.app.sync import sync
from tests.support.page_mail import HABITS, give_habits
from tests.support.person import MaildirPerson


@pytest.fixture
def person(tmp_path):
    person = MaildirPerson(tmp_path / "mail")
    give_habits(person)
    return person


@pytest.fixture
def account(person):
    """It files the water bills, by a rule."""
    with create_account("home", person.location) as account:
        sync(account, time.time())
        add_rule(account, "sender", HABITS["Bills"][0], "Bills")
        yield account
