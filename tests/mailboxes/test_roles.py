import pytest

from foldwise.mailboxes.periods import period_of, without_dates
from foldwise.mailboxes.protocol import Role
from foldwise.mailboxes.roles import role_of, roles_of

NAMES = {
    Role.ARCHIVE: """Archive, Archive 2019, 2020, Archive/2025/03, 2019-Q1, Old mail 2018, Inbox 2021,
        Archive2019, Archives.2024, INBOX/2020, INBOX.Archive.2020, Archiv/2019/März, Alte Mails,
        Courrier 2017, 2018-2020, Before 2015, 201903, Q3 2019, FY2021, FY21, 2019年3月, Архив 2019,
        Posteingang 2020, Archive/Inbox, Boîte de réception 2019, Archive/March, Archive '19,
        Mail archive, 2019/Jan, Arquivo morto, Old inbox, Last year, 2019 and earlier, Inbox (old),
        Archive/Q1""",
    Role.OWN: """Archive/Clients, Archive/2025/Clients, Bills 2026, Taxes/2025, Work/Archive, INBOX/Bills,
        May, archive.org, example.org, Old Testament, Invoices/Sent, Home/Bin, Spam research, 12, Post,
        Mail, 4471, 2019/Wedding, Junkers, Inbox Zero, Job/Inbox, INBOX/Inbox, Summer, Trash talk,
        Internet Archive""",
    Role.TRASH: """[Gmail].Trash, [Gmail]/Bin, [Google Mail]_Papierkorb, INBOX.Trash,
        INBOX/Trash/Old stuff, Trash-1, INBOX.INBOX.Trash, Trash 2019, Archive/Trash, Work/Deleted Items,
        🗑 Trash, Geloeschte Elemente, TRASH, Elements supprimes, [Imap]/Trash,
        Deleted Messages (ann@example.org), INBOX_Trash, Trash/Archive""",
    Role.JUNK: "[Gmail].Spam, INBOX.spam, Junk E-mail, Mail/Junk, INBOX.[Gmail].Spam",
    Role.SENT: "Sent-2019, sent-mail-jan-2020, Archive/2019/Sent, Sent/2020, INBOX.Sent",
    Role.ALL: "[Gmail].All Mail",
    Role.VIEW: "[Gmail], [Gmail].Starred",
    Role.INBOX: "INBOX, Inbox, Posteingang",
}


@pytest.mark.parametrize("role", NAMES)
def test_a_role_by_any_spelling(role):
    names = [name.strip() for name in NAMES[role].split(",")]
    assert {name: role_of(name) for name in names} == dict.fromkeys(names, role)


@pytest.mark.parametrize(
    ("name", "topic", "period"),
    [
        ("Archive/2025/Clients", "Clients", (2025, 0)),
        ("Clients 2024", "Clients", (2024, 0)),
        ("Clients/2025/03", "Clients", (2025, 3)),
        ("Clients/Archive", "Clients", None),
        ("Rechnungen alt", "Rechnungen", None),
        ("2024_Clients", "Clients", (2024, 0)),
        ("Clients (archive 2019)", "Clients", (2019, 0)),
        ("Money/Bills2026", "Money/Bills", (2026, 0)),
        ("Bills March 2026", "Bills", (2026, 3)),
        ("Bills 03-2026", "Bills", (2026, 3)),
        ("Tax 2019-20", "Tax", (2020, 0)),
        ("Flat 12 2025", "Flat 12", (2025, 0)),
        ("Order 120194", "Order 120194", None),
        ("Family/May", "Family/May", None),
        ("R&D (new)", "R&D (new)", None),
    ],
)
def test_a_name_gives_a_topic_and_a_period(name, topic, period):
    assert (without_dates(name), period_of(name)) == (topic, period)


def test_what_a_server_declares_holds_for_the_folders_inside():
    declared = {"Attic": Role.ARCHIVE, "Gone": Role.TRASH}
    roles = roles_of(["Attic", "Attic/2020", "Attic/Clients", "Gone/Clients"], declared)
    assert list(roles.values()) == [Role.ARCHIVE, Role.ARCHIVE, Role.OWN, Role.TRASH]


def test_months_are_archives_only_in_company():
    assert set(roles_of(["April", "May"]).values()) == {Role.OWN}
    assert set(roles_of(["March", "April", "May", "June"]).values()) == {Role.ARCHIVE}
