"""The page without a browser: its addresses and forms, and the words that it shows."""

import re
from contextlib import contextmanager
from html import unescape

import requests

from foldwise.web.server import serving
from tests.support.servers import wait_until


class View:
    def __init__(self, response):
        self.html, self.url, self.code = response.text, response.url, response.status_code
        self.text = _words(self.html)
        notice = re.search(r'id="notice" class="(.*?)">\s*<p>(.*?)</p>', self.html, re.DOTALL)
        self.notice, self.failed = (_words(notice[2]), bool(notice[1])) if notice else ("", False)

    def values(self, name):
        """Of the fields and buttons with this name."""
        return list(map(unescape, re.findall(rf'name="{name}"\s+value="(.*?)"', self.html)))


class PageClient:
    def __init__(self, session, link):
        self._session, self._origin = session, link.partition("/?")[0]
        self.first = View(session.get(link))
        self._base = self.first.url.rpartition("/")[0]

    def get(self, address):
        """Once no work is under way."""
        return self._settled(View(self._session.get(f"{self._base}/{address}")))

    def post(self, address, **form):
        response = self._session.post(f"{self._base}/{address}", form, headers={"Origin": self._origin})
        return self._settled(View(response))

    def answer(self, **form):
        """For the newest message in Review."""
        return self.post("answer", mail=self.get("review?tab=recent").values("mail")[0], **form)

    def _settled(self, view):
        views = [view]

        def settled():
            if not re.search("data-working|data-pending", views[-1].html):
                return True
            views.append(View(self._session.get(view.url)))
            return False

        wait_until(settled)
        told = next((each for each in reversed(views) if each.notice), view)  # A notice is given once.
        views[-1].notice, views[-1].failed = told.notice, told.failed
        return views[-1]


@contextmanager
def page_client(*names):
    """It checks the mailbox only when it is asked to."""
    with serving(names or ["home"], watched=True) as link, requests.Session() as session:
        session.trust_env = False
        yield PageClient(session, link)


def _words(html):
    return " ".join(unescape(re.sub(r"<[^>]*>|[\u2068\u2069]", "", html)).split())
