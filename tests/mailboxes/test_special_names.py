import pytest

from foldwise.mailboxes.layout import Layout
from foldwise.mailboxes.roles import roles_of


@pytest.mark.parametrize(
    "special",
    [
        ["mail.Trash", "mail.Spam", "mail.Sent"],
        ["user.me.Trash"],
        ["Trash.shop.de", "Junk.example.org"],
        ["Gelöschte Nachrichten", "Pourriels", "Probably Spam", "Sync Issues"],
        ["Saved 2025", "Mailarchiv 2026", "read-mail-jan-2019", "Online Archive"],
        ["Jan 24", "Feb-24", "Mar24", "Q2-24"],
    ],
)
def test_none_of_these_is_a_destination(special):
    names = ["INBOX", "Saved", "example.org", *special]
    roles = roles_of(list(map(Layout.of(names).readable, names)))
    assert [name for name, role in roles.items() if role == "own"] == ["Saved", "example.org"]
