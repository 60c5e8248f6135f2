"""Links that work once, and sign-ins that last."""

import json
import socket
import time
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from foldwise.app.page_access import devices
from foldwise.durations import DAY, MINUTE
from foldwise.web.server import serving
from tests.support.daemon import foldwise, session


def visit(url, method="GET"):
    """From a browser that was never here."""
    with session() as client:
        return client.request(method, url)


@pytest.fixture(autouse=True)
def account(add):
    add()


def test_a_link_works_once_and_another_can_be_asked_for(private_home):
    with serving([]) as link:
        assert visit(link, "HEAD").status_code == 403  # A link checker does not spend it.
        welcome = visit(link)
        again = visit(link)
        assert (welcome.status_code, again.status_code) == (200, 403)
        assert "foldwise web --link" in again.text
        assert urlsplit(welcome.url).path.split("/")[1] not in again.text
        new = foldwise("web", "--link").strip()
        stored = (private_home / "page/page.json").read_text()
        assert new.partition("=")[2] not in stored
        assert welcome.history[0].cookies["foldwise"] not in stored
        assert visit(new).ok
    assert "not running" in foldwise("web", "--link", status=2)


@pytest.mark.parametrize(("age", "works"), [(4 * MINUTE, True), (6 * MINUTE, False), (-DAY, False)])
def test_a_link_lasts_a_few_minutes(age, works):
    with serving([]) as link:
        assert visit(devices.new_link(link.partition("/?")[0], time.time() - age)).ok == works


def test_a_sign_in_lasts_while_it_is_used():
    cookie = devices.sign_in(devices.new_link("", 0).partition("=")[2], "Phone", 1)
    assert devices.note_visit(devices.find_device(cookie, 300 * DAY), 300 * DAY)
    assert devices.find_device(cookie, 699 * DAY)
    assert not devices.find_device(cookie, 701 * DAY)


def test_the_port_is_kept_from_a_second_page_and_given_up_to_another_program():
    with serving([]) as first, serving([]) as second:
        port = urlsplit(first).port
        assert urlsplit(second).port != port
    with serving([]) as link:
        assert urlsplit(link).port == port
    with socket.create_server(("127.0.0.1", port)), serving([]) as link:
        assert visit(link).ok


@pytest.mark.parametrize("damage", ["", json.dumps({"format": 1, "devices": [3]})])
def test_a_damaged_page_file_only_signs_everybody_out(private_home, damage):
    devices.new_link("", 0)
    (private_home / "page/page.json").write_text(damage)
    with serving([]) as link:
        assert visit(link).ok


def test_bookmarks_survive_a_restart_and_a_stranger_is_told_what_to_do(browser):
    with browser.new_context() as mine, browser.new_context() as strangers:
        page, other = mine.new_page(), strangers.new_page()
        with serving([]) as link:
            page.goto(link)
            view = page.url
        with serving([]) as new_link:
            for bookmark in (view, link, link.partition("?")[0]):
                page.goto(bookmark)
                expect(page).to_have_title("Review · home · Foldwise")
            other.goto(view)
            expect(other.locator("h1")).to_have_text("Sign in with a new link")
            expect(other.locator(".card")).to_have_css("text-align", "center")
            other.get_by_label("The new link").fill(f" {new_link} ")
            other.get_by_role("button").click()
            expect(other).to_have_title("Review · home · Foldwise")
