"""A mock of Google's and Microsoft's OAuth endpoints, and of token introspection for Dovecot."""

import hashlib
import json
import secrets
import time
from base64 import urlsafe_b64encode
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlencode, urlsplit

from foldwise.mailboxes.imap.providers import ISSUERS
from tests.support.imap_proxy import LoopbackServer

DOVECOT_SETTINGS = """
auth_mechanisms = plain login xoauth2
passdb {
  driver = oauth2
  mechanisms = xoauth2
  args = {d}/oauth2.conf
}
"""


class OAuthMock(LoopbackServer):
    def __init__(self):
        super().__init__(_Endpoints)
        self.url = f"http://127.0.0.1:{self.port}"
        self.reset()

    def reset(self):
        self.user = None
        self.lifetime = 5
        self.rotates = False  # Microsoft replaces the refresh token at each use.
        self.consents = True
        self.down = False
        self.refusal = None  # What every request for a token is answered with, and an HTTP status.
        self.polls_until_entered = 2
        self.authorized = {}
        self.requests = []
        self.grants = set()
        self.expiry = {}  # By access token.
        self.issued = []

    def issuer(self, name):
        urls = {"authorize_url": "/authorize", "token_url": "/token", "device_url": "/devicecode"}
        return ISSUERS[name]._replace(**{field: self.url + path for field, path in urls.items()})

    def introspection_settings(self):
        return (
            f"introspection_mode = post\nintrospection_url = {self.url}/introspect\n"
            "username_attribute = email\nactive_attribute = active\nactive_value = true\n"
        )

    def new_grant(self):
        self.grants.add(grant := self._new_token())
        return grant

    def is_valid(self, token):
        return self.expiry.get(token, 0) > time.time() and bool(self.grants)  # Revoking ends its tokens too.

    def token(self, form):
        self.requests.append(form)
        if form["grant_type"] == "authorization_code":
            digest = urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
            expected = ("the-code", self.authorized["code_challenge"], self.authorized["redirect_uri"])
            if (form["code"], digest.decode().rstrip("="), form["redirect_uri"]) != expected:
                return {"error": "invalid_grant"}
        elif form["grant_type"] == "refresh_token":
            if form["refresh_token"] not in self.grants:
                return {"error": "invalid_grant", "error_description": "Token has been expired or revoked."}
            if self.rotates:
                self.grants.remove(form["refresh_token"])
        elif self.polls_until_entered:
            self.polls_until_entered -= 1
            return {"error": "authorization_pending"}
        access = self._new_token()
        self.expiry[access] = time.time() + self.lifetime
        answer = {"access_token": access, "token_type": "Bearer", "expires_in": self.lifetime}
        if self.rotates or form["grant_type"] != "refresh_token":
            answer["refresh_token"] = self.new_grant()
        return answer

    def devicecode(self, form):
        self.authorized = form
        codes = {"device_code": "the-device", "user_code": "WXYZ-1234"}
        return codes | {"verification_uri": f"{self.url}/device", "expires_in": 900, "interval": 0}

    def introspect(self, form):
        return {"active": self.is_valid(form["token"]), "email": self.user}

    def _new_token(self):
        self.issued.append(secrets.token_hex(16))
        return self.issued[-1]


class _Endpoints(BaseHTTPRequestHandler):
    def do_GET(self):
        asked = self.server.authorized = dict(parse_qsl(urlsplit(self.path).query))
        outcome = {"code": "the-code"} if self.server.consents else {"error": "access_denied"}
        self.send_response(302)
        self.send_header(
            "Location", f"{asked['redirect_uri']}?{urlencode(outcome | {'state': asked['state']})}"
        )
        self.end_headers()

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.server.down:
            self.send_error(503)
            return
        answer = getattr(self.server, self.path.strip("/"))(form)
        status = 400 if "error" in answer else 200
        if self.server.refusal and self.path == "/token":
            answer, status = self.server.refusal
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
