import pytest

from foldwise.kinds.classifier import classify_kind
from foldwise.kinds.kind import MOVE_CONFIDENCE
from foldwise.mail.parsing import parse_message
from tests.support.kinds import ROUTINE, URGENT, mail_of_kind, urgent_mail
from tests.support.mail import START


def classify(raw):
    return classify_kind(parse_message(raw, START))


@pytest.mark.parametrize("kind", ROUTINE)
def test_plain_mail_of_each_kind_is_known_and_not_urgent(kind):
    found = classify(mail_of_kind(kind))
    assert (found.kind, found.urgent) == (kind, False)
    assert kind == "person" or found.confidence >= MOVE_CONFIDENCE


@pytest.mark.parametrize("about", URGENT)
def test_urgent_mail_is_marked(about):
    assert classify(urgent_mail(about)).urgent
