"""A person with one inbox and no folders."""

from itertools import count

from foldwise.app.sync import sync
from foldwise.app.tidy.plan import make_plan
from foldwise.app.tidy.running import carry_out
from tests.support.kinds import mail_of_kind
from tests.support.life import Life
from tests.support.mail import DAY
from tests.support.person import where

FOLDER_OF = {
    "newsletter": "Newsletters",
    "list": "Lists",
    "purchase": "Orders",
    "parcel": "Orders",
    "money": "Money",
    "travel": "Travel",
    "social": "Notifications",
    "notice": "Notifications",
    "person": "INBOX",
    "calendar": "INBOX",
    "bounce": "INBOX",
}
_serial = count(1)


class Heap(Life):
    def pile(self, kind, many=3, *, folder="INBOX", read=True, flagged=False, **fields):
        """Mail that came weeks ago."""
        raws = [
            mail_of_kind(kind, next(_serial), at=self.now - (20 + age) * DAY, **fields) for age in range(many)
        ]
        for raw in raws:
            self.person.put(folder, raw, read=read, flagged=flagged)
        return raws

    def receive(self, kind, *, read=False, **fields):
        """One new message, and a sort."""
        self.now += 3600
        raw = mail_of_kind(kind, next(_serial), at=self.now, **fields)
        self.person.put("INBOX", raw, read=read)
        self.sort()
        return raw

    def plan(self, edits=None):
        sync(self.account, self.now) if self.account else self.add()
        return make_plan(self.account, self.now, edits)

    def tidy(self, edits=None):
        self.now += 1
        edits = edits or self.plan().edits
        return carry_out(self.account, edits, self.now)

    def where(self, *raws):
        return {folder for raw in raws for folder in where(self.person, raw)}
