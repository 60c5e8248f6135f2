import pytest

from foldwise.mail.parsing import parse_message
from foldwise.mail.relays import origin


def origin_of(field):
    message = parse_message(f"From: {field}\n\n".encode(), 0)
    return origin(message.sender, message.sender_name)


@pytest.mark.parametrize(
    "name",
    [
        '"bill@{}.example [via Relay]"',
        "\"'{} Co' via Bills\"",
        "\"'{} Co' über Rechnungen\"",
        "{} Co via Bills",
        '"{} (via bills Mailing List)"',
        "{} (via bills Mailing List)",
        "\"Billing 'bill at {}.example'\"",
        '"Billing (bill@{}.example)"',
        '"Invoices on behalf of {} Co"',
    ],
)
def test_two_firms_behind_one_address_are_two_senders(name):
    water, power = (origin_of(f"{name.format(firm)} <all@relay.example>") for firm in ("Water", "Power"))
    assert "water" in water and "power" in power and water.endswith(" via all@relay.example")


@pytest.mark.parametrize("name", ["Via Rail", "Olivia Lee", '"Ann@Example.org"', "Ann at Example", ""])
def test_other_names_change_nothing(name):
    assert origin_of(f"{name} <ann@example.org>") == "ann@example.org"
