import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect

from foldwise.web.server import serving
from foldwise.web.site import CHANGES, READS
from tests.support.browser import click, go, press
from tests.support.page_mail import deliver, give_habits, message, usual
from tests.support.person import where

MARKUP = "\"'><img src=x onerror=alert(1)>{{7*7}}"


@pytest.fixture
def bill(person, add):
    give_habits(person)
    [bill] = deliver(person, usual("Bills", 9, 1))
    add()
    return bill


class Client(requests.Session):
    def __init__(self, link):
        super().__init__()
        self.trust_env = False
        self.welcome = self.get(link)
        self.base = self.welcome.url.rpartition("/")[0]
        self.origin = link.partition("/?")[0]
        number = self.welcome.text.partition('name="mail" value="')[2].partition('"')[0]
        self.answer = {"mail": number, "folder": "Bills"}

    def change(self, address, form, **headers):
        return self.post(f"{self.base}/{address}", form, headers={"Origin": self.origin, **headers})


@pytest.fixture
def client(bill):
    with serving(["home"]) as link, Client(link) as client:
        yield client


def test_the_token_is_exchanged_for_a_cookie_and_nothing_is_served_without(client, person, bill):
    assert "token" not in client.welcome.url
    assert "HttpOnly" in client.welcome.history[0].headers["set-cookie"]
    assert "default-src 'none'" in client.welcome.headers["content-security-policy"]
    assert client.welcome.headers["cache-control"] == "no-store"
    client.cookies.clear()
    for address in (*READS, "review?token=wröng", "review?token="):
        assert client.get(f"{client.base}/{address}").status_code == 403
    assert client.change("answer", client.answer).status_code == 403
    assert client.change("answer", client.answer, Cookie="foldwise=guess").status_code == 403
    assert where(person, bill) == ["INBOX"]


def test_changes_need_a_post_from_the_page_itself(client, person, bill):
    for origin in (None, "null", "http://elsewhere.example", "http://127.0.0.1:1"):
        assert client.change("answer", client.answer, Origin=origin).status_code == 403
    cookie = f"foldwise={client.cookies['foldwise']}"
    for host, status in (("rebound.example", 403), ("127.0.0.1.rebound.example", 403), ("localhost:8", 200)):
        assert client.get(client.welcome.url, headers={"Host": host, "Cookie": cookie}).status_code == status
    for address in CHANGES:
        assert client.get(f"{client.base}/{address}", params=client.answer).status_code == 405
    assert where(person, bill) == ["INBOX"]
    assert client.change("answer", client.answer).ok
    assert where(person, bill) == ["Bills"]


def test_bad_input_is_refused_and_changes_nothing(client, person, bill):
    for address in ("review?at=x", "history?page=-1", f"preview?mail={'9' * 30}"):
        assert client.get(f"{client.base}/{address}").status_code == 400
    assert client.get(f"{client.base}/review?account=nobody").status_code == 404
    assert client.change("answer", {"folder": "x" * 70_000}).status_code == 413
    with pytest.raises(requests.RequestException):
        client.get(client.welcome.url, headers={"X-Long": "a" * 2_000_000}).raise_for_status()
    assert all(client.change(address, {}).status_code < 500 for address in CHANGES)
    for address, form in (
        ("budget", {"budget": "nan"}),
        ("answer", client.answer | {"folder": "Nowhere"}),
        ("answer", client.answer | {"new_folder": "../outside"}),
        ("answer", client.answer | {"mail": "99999"}),
    ):
        assert 'id="notice" class="bad"' in client.change(address, form).text
    assert where(person, bill) == ["INBOX"]
    assert person.folders() == ["Bills", "Club", "INBOX", "Travel"]


def test_html_mail_keeps_its_lines(person, add):
    html = "<h1>Receipt</h1><table><tr><td>Tea<td>3<tr><td>Jam<td>4</table>"
    deliver(person, message("Thanks", html).replace(b"text/plain", b"text/html"))
    add()
    with serving(["home"]) as link, Client(link) as client:
        assert client.get(f"{client.base}/preview?mail=1").text == "Receipt\n\nTea 3\nJam 4"


def test_another_local_site_can_neither_file_mail_nor_get_the_cookie(person, bill, open_page):
    page = open_page()
    number = page.locator("[name=mail]").input_value()
    action, cookies = page.url.replace("/review", "/answer"), []

    class Neighbour(BaseHTTPRequestHandler):
        def do_GET(self):
            cookies.append(self.headers["Cookie"])
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            fields = f"<input name=mail value={number}><button name=folder value=Bills>Go</button>"
            self.wfile.write(f"<form method=post action='{action}'>{fields}</form>".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Neighbour) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        other = page.context.new_page()
        other.goto(f"http://{urlsplit(page.url).hostname}:{server.server_port}/")
        with other.expect_response(action) as refused:
            other.click("button")
        server.shutdown()
    assert refused.value.status == 403
    assert set(cookies) == {None}
    assert where(person, bill) == ["INBOX"]


def test_markup_in_mail_and_folder_names_stays_text(person, add, open_page):
    def check(*texts):
        for text in texts:
            expect(page.locator("main")).to_contain_text(text)
        expect(page.locator("img[src=x], main img[src^=http], main script")).to_have_count(0)

    folder, sender = f"F{MARKUP}", '"<img src=x>" <eve@example.org>'
    for week in range(20):
        person.put(folder, message(f"S{MARKUP}", sender=sender, days_ago=12 + 7 * week), read=True)
    html = '<img src="http://127.0.0.1:1/pixel"><script>alert(1)</script><p>&lt;img src=x&gt; Hello</p>'
    rich = message(f"N{MARKUP}", html, sender='"<img src=x>" <joe@other.example>')
    [rich] = deliver(person, rich.replace(b"text/plain", b"text/html"))
    add()
    page = open_page()
    check(f"N{MARKUP}", folder, "<img src=x> Hello")
    page.keyboard.type("img")
    expect(page.get_by_role("option").first).to_have_text(folder)
    press(page, "Enter")
    check(f"in {folder}")
    assert where(person, rich) == [folder]
    go(page, "History")
    check(f"N{MARKUP}", folder, "<img src=x> ·")
    go(page, "Outlook")
    check(folder, "<img src=x>: S")
    go(page, "Folders")
    page.get_by_label("What the rule looks at").select_option("subject")
    page.get_by_label("Address, domain").fill(MARKUP)
    click(page, "Add rule")
    check(folder, f'with "{MARKUP}"')
