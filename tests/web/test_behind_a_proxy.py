"""The page at a public address, behind real nginx with TLS on loopback."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from urllib.parse import urljoin, urlsplit

import pytest
from playwright.sync_api import expect
from requests.adapters import HTTPAdapter

from foldwise.app.page_access.devices import new_link
from foldwise.app.page_access.exposure import Exposure
from foldwise.app.page_access.public_url import PublicUrl
from foldwise.web.guess_limit import GuessLimit
from foldwise.web.server import serving
from tests.support.browser import press
from tests.support.daemon import foldwise, session
from tests.support.page_mail import deliver, usual
from tests.support.person import where
from tests.support.servers import authority, free_port, wait_until, write_ca_file

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
NAME = "mail.localhost"  # Chromium itself resolves it, to loopback. For Foldwise it is a name like any other.
SETTINGS = """\
daemon off; master_process off; pid {d}/pid; events {{}}
http {{
  access_log off;
  client_body_temp_path {d}; proxy_temp_path {d}; fastcgi_temp_path {d};
  uwsgi_temp_path {d}; scgi_temp_path {d};
  server {{
    listen 127.0.0.1:{port} ssl; ssl_certificate {d}/key.pem; ssl_certificate_key {d}/key.pem;
    {location}
  }}
}}
"""
AS_IN_THE_MANUAL = """location / {
  proxy_pass http://127.0.0.1:PAGE;
  proxy_set_header Host $host;
  proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
}"""
BARE = "location / { proxy_pass http://127.0.0.1:PAGE; }"
STRIPPING = "location /foldwise/ { proxy_pass http://127.0.0.1:PAGE/; }"


class From(HTTPAdapter):
    """Connects from another address of loopback."""

    def __init__(self, address):
        self._address = address
        super().__init__()

    def init_poolmanager(self, *arguments, **options):
        super().init_poolmanager(*arguments, source_address=(self._address, 0), **options)


@pytest.fixture
def nginx(tmp_path):
    """Gives a function that serves the page behind it."""
    if not NGINX:
        pytest.skip("nginx is not installed (Debian: nginx-light)")
    port, page_port = free_port(), free_port()
    certificate = authority().issue_cert(NAME, "127.0.0.1")
    certificate.private_key_and_cert_chain_pem.write_to_path(tmp_path / "key.pem")

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    @contextmanager
    def serve(location=AS_IN_THE_MANUAL, path=""):
        settings = tmp_path / "nginx.conf"
        location = location.replace("PAGE", str(page_port))
        settings.write_text(SETTINGS.format(d=tmp_path, port=port, location=location))
        exposure = Exposure(public_url=PublicUrl.parse(f"https://{NAME}:{port}{path}"))
        with ExitStack() as stack:
            process = stack.enter_context(subprocess.Popen([NGINX, "-e", "stderr", "-c", settings]))
            stack.callback(process.terminate)
            wait_until(listens)
            yield stack.enter_context(serving([], page_port, exposure=exposure))

    serve.page_port = page_port
    return serve


@pytest.fixture
def visit(tmp_path):
    def visit(link, address="127.0.0.1", **headers):
        with session() as client:
            client.mount("https://", From(address))
            client.mount("http://", From(address))
            return client.get(
                link.replace(NAME, "127.0.0.1"),
                headers={"Host": NAME, **headers},
                verify=write_ca_file(tmp_path),
                allow_redirects=False,
            )

    return visit


def test_a_phone_is_paired_files_mail_outlasts_a_restart_and_is_revoked(nginx, browser, person, add, habits):
    [bill] = deliver(person, usual("Bills", 9, 1))
    add()
    agent = "Mozilla/5.0 (Linux; Android 10; K) Chrome/131.0 Mobile Safari/537.36"
    with browser.new_context(ignore_https_errors=True, user_agent=agent, is_mobile=True) as phone:
        page = phone.new_page()
        with nginx():
            link = foldwise("web", "--link").strip()
            page.goto(link)
            [cookie] = phone.cookies()
            assert (cookie["secure"], cookie["httpOnly"]) == (True, True)
            assert cookie["expires"] > time.time() + 3e7
        with nginx():
            page.goto(link.partition("?")[0])
            press(page, "1")
            assert where(person, bill) == ["Bills"]

            manifest = phone.new_cdp_session(page).send("Page.getAppManifest")
            assert not manifest["errors"]
            app = json.loads(manifest["data"])
            assert urljoin(manifest["url"], app["start_url"]) == page.url.partition("?")[0]
            for icon in app["icons"]:
                assert page.evaluate(
                    "async url => (await fetch(url)).ok", urljoin(manifest["url"], icon["src"])
                )

            [device] = json.loads(foldwise("devices", "--json"))["devices"]
            assert "No device has" in foldwise("devices", "--revoke", "nonsense", status=2)
            assert "Chrome on Android" in foldwise("devices", "--revoke", device["id"])
            expect(page.locator("h1")).to_have_text("Sign in with a new link")


@pytest.mark.parametrize(("location", "path"), [(BARE, ""), (BARE, "/foldwise"), (STRIPPING, "/foldwise")])
def test_other_usual_proxy_settings_work_too(nginx, add, location, path, tmp_path):
    add()
    with nginx(location, path) as link, session() as client:
        client.verify = write_ca_file(tmp_path)
        review = client.get(link.replace(NAME, "127.0.0.1"))
        assert "Secure" in review.history[0].headers["set-cookie"]
        assert client.get(urljoin(review.url, "static/page.css")).ok
        for origin, status in ((f"https://{urlsplit(link).netloc}", 200), ("https://other.example", 403)):
            assert client.post(urljoin(review.url, "check"), headers={"Origin": origin}).status_code == status


def test_wrong_guesses_hold_up_only_their_sender_whatever_it_claims(nginx, visit):
    with nginx() as link:
        address = link.partition("/?")[0]
        cookie = visit(link, "127.0.0.2").headers["set-cookie"].partition(";")[0]
        for target, sender in ((address, "127.0.0.2"), (f"http://127.0.0.1:{nginx.page_port}", "127.0.0.3")):
            answers = [
                visit(
                    f"{target}/?token={guess}", sender, **{"X-Forwarded-For": f"127.0.1.{guess}"}
                ).status_code
                for guess in range(GuessLimit.MOST_FROM_ONE + 1)
            ]
            assert answers == [403] * GuessLimit.MOST_FROM_ONE + [429]
        link = new_link(address, time.time())
        assert visit(link, "127.0.0.2").status_code == 429
        assert visit(address, "127.0.0.2", Cookie=cookie).status_code == 303
        assert visit(link, "127.0.0.4").status_code == 303
        assert "does not answer to that name" in visit(address, Host="other.example", Cookie=cookie).text


def test_the_limit_on_guesses_ends():
    limit = GuessLimit()
    for guess in range(limit.MOST_IN_ALL):
        limit.count(str(guess), "wrong", 0)
    assert [limit.allows("another", now) for now in (1, limit.SECONDS)] == [False, True]


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--host=0.0.0.0", "without --public-url"),
        ("--public-url=http://mail.example", "unencrypted"),
        ("--public-url=https://", "no address"),
        ("--public-url=https://mail.example/{x}", "no address"),
        ("--public-url=https://mail.example:99999", "no address"),
        ("--proxy=caddy", "network"),
    ],
)
def test_an_unsafe_or_garbled_address_is_refused(option, words):
    for command in (["web"], ["watch", "--web"]):
        assert words in foldwise(*command, option, status=2)
