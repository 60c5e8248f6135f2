"""The commands, and accounts that are slow or broken."""

import socket
import subprocess
import sys
import threading
from contextlib import closing

import pytest
import requests
from click.testing import CliRunner
from playwright.sync_api import expect

from foldwise.app.accounts import remove_account
from foldwise.cli.main import main
from foldwise.web.served_account import ServedAccount
from tests.support.browser import click, go, press
from tests.support.imap_client import ImapPerson, MailClient
from tests.support.imap_proxy import Proxy
from tests.support.page_mail import deliver, give_habits, usual
from tests.support.person import everything, where
from tests.support.servers import Pymap, wait_until


@pytest.mark.parametrize("command", [["web"], ["watch", "--web"]])
def test_the_printed_link_opens_the_page_and_sigterm_stops_it(person, add, command):
    add()
    deliver(person, usual("Bills", 9, 1))
    with subprocess.Popen(
        [sys.executable, "-m", "foldwise", *command], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            link = process.stdout.readline().split()[-1]
            assert link.startswith("http://127.0.0.1:")
            with requests.Session() as session:
                session.trust_env = False
                review = session.get(link).url.rpartition("/")[0] + "/review?account=home"
                check = review.replace("/review", "/check")
                assert session.post(check, headers={"Origin": link.partition("/?")[0]}).ok
                wait_until(lambda: "Water bill 9" in session.get(review).text)
        finally:
            process.terminate()
    assert process.returncode == 0


def test_a_port_in_use_is_named(add):
    add()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(main, ["web", "--port", str(taken.getsockname()[1])])
    assert result.exit_code == 2
    assert "already in use" in result.output


def test_a_stalled_imap_server_holds_up_no_view(add, open_page):
    with Pymap() as server, Proxy(server) as proxy:
        client = MailClient(server, server.new_user())
        person = ImapPerson(client, proxy.location(client.user))
        give_habits(person)
        bill, ticket = deliver(person, usual("Bills", 9, 1), usual("Travel", 9, 2))
        before = everything(person)
        add("home", person)
        page = open_page()
        expect(page.locator(".preview")).to_have_text("amount due meter reading")

        released = threading.Event()
        proxy.inject("UID MOVE", when="before", cut=False, action=released.wait)
        try:
            page.keyboard.press("1")
            expect(page.locator(".letter h2")).to_have_text("Train ticket 9")
            for view in ("Folders", "Outlook", "History"):
                page.get_by_role("navigation", name="Views").get_by_role("link", name=view).click()
                expect(page.locator("h1")).to_contain_text(view)
                expect(page.locator("#banners")).to_contain_text("as soon as the mailbox answers")
        finally:
            released.set()
        expect(page.locator("#notice")).to_contain_text("in Bills")
        go(page, "Review")
        page.keyboard.type("Trips")
        press(page, "Enter")
        press(page, "Backspace")
        assert (where(person, bill), where(person, ticket)) == (["Bills"], ["INBOX"])
        assert "Trips" in person.folders()
        assert everything(person) == before


def test_trouble_shows_on_every_view_until_it_is_over(person, add, open_page):
    add()
    page = open_page()
    away = person.root.rename(person.root.with_name("away"))
    page.locator(".health summary").click()
    click(page, "Check for changes now")
    for view in ("Review", "History", "Folders", "Outlook"):
        go(page, view)
        expect(page.locator(".health summary")).to_contain_text("needs attention")
    away.rename(person.root)
    click(page, "Check again")
    expect(page.locator(".health summary")).to_contain_text("checked just now")
    remove_account("home")
    page.reload()
    expect(page.locator("main")).to_contain_text("There is no account called home")


def test_a_change_that_crashes_says_so_and_blocks_no_other(add, caplog):
    add()
    with closing(ServedAccount("home", watched=True)) as desk:
        desk.change("Filing", lambda account, report: 1 / 0).result()
        assert (desk.notice.failed, "ZeroDivisionError" in caplog.text) == (True, True)
        wait_until(lambda: not desk.job)
