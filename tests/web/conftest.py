import time
from contextlib import ExitStack

import pytest

from foldwise.app.accounts import create_account
from foldwise.app.sort import sort_inbox
from foldwise.web.server import serving
from tests.support.browser import CHROMIUM, chromium
from tests.support.page_client import page_client
from tests.support.page_mail import deliver, give_habits, message, usual
from tests.support.person import MaildirPerson, where


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed (Debian: chromium)")
    with chromium() as browser:
        yield browser


@pytest.fixture
def person(tmp_path):
    return MaildirPerson(tmp_path / "mail")


@pytest.fixture
def add(person):
    def add(name="home", owner=person):
        with create_account(name, owner.location) as account:
            owner.sign_in(account.directory)
            sort_inbox(account, time.time())

    return add


@pytest.fixture
def habits(person):
    give_habits(person)


@pytest.fixture
def filed(person, add):
    """Three bills and a ticket that Foldwise filed, and mail to review."""
    give_habits(person, 70)
    mail = deliver(person, *(usual("Bills", 100 + n, 1 + 1.5 * n) for n in range(3)), usual("Travel", 100, 1))
    deliver(person, message("Lunch?"), message("Re: Lunch?", days_ago=0.2))
    add()
    assert [where(person, raw) for raw in mail] == [["Bills"]] * 3 + [["Travel"]]
    return mail


@pytest.fixture
def open_client():
    with ExitStack() as stack:
        yield lambda *names: stack.enter_context(page_client(*names))


@pytest.fixture
def open_page(browser):
    """Any script error, refused resource or request to another host fails the test."""
    faults = []

    def check_console(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    with ExitStack() as stack:

        def open_page(*names):
            link = stack.enter_context(serving(names or ["home"]))
            page = stack.enter_context(browser.new_context()).new_page()
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", check_console)
            here = link.partition("?")[0]
            page.on("request", lambda request: request.url.startswith(here) or faults.append(request.url))
            page.goto(link)
            return page

        yield open_page
    assert not faults
