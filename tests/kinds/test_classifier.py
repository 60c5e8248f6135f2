from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldwise.kinds.classifier import WEIGHTS, classify_kind
from foldwise.kinds.kind import MOVE_CONFIDENCE, Kind
from foldwise.mail.message import Message
from foldwise.mail.parsing import parse_message
from tests.support.kinds import ROUTINE, URGENT, mail_of_kind, urgent_mail
from tests.support.mail import START, raw_message

MENU = "Open in browser Home Garden Fashion Toys Sports Offers Stores Help " * 4
FOOTER = (
    " Get our app. Refer a friend. Follow us. Manage preferences or unsubscribe. All rights reserved." * 8
)


def classify(raw):
    return classify_kind(parse_message(raw, START))


def from_firm(subject, text, **fields):
    return classify_kind(Message("", START, "info@acme.example", subject=subject, text=text, **fields))


@pytest.mark.parametrize("kind", ROUTINE)
def test_plain_mail_of_each_kind_is_known_and_not_urgent(kind):
    found = classify(mail_of_kind(kind))
    assert (found.kind, found.urgent) == (kind, False)
    assert kind == "person" or found.confidence >= MOVE_CONFIDENCE


@pytest.mark.parametrize(
    ("kind", "subject", "text"),
    [
        ("parcel", "Ihre Sendung kommt am Freitag", "Das Paket ist im Zustellzentrum."),
        ("money", "Votre facture d'avril", "Elle sera prélevée le 5 mai."),
        ("travel", "Reserva confirmada: Valencia", "Tu vuelo sale el lunes, asiento 4C."),
        ("purchase", "Ordine 5512 confermato", "Grazie per l'acquisto. Totale 31 €."),
        ("social", "Rita curtiu sua publicação", "Veja o perfil dela."),
        ("newsletter", "Dit weekend 30% korting", "Ontdek de aanbiedingen. Uitschrijven"),
    ],
)
def test_other_languages(kind, subject, text):
    found = from_firm(subject, text)
    assert (found.kind, found.urgent) == (kind, False)


@pytest.mark.parametrize("about", URGENT)
def test_urgent_mail_is_marked_even_inside_a_shops_template(about):
    assert classify(urgent_mail(about)).urgent
    subject, text = URGENT[about]
    assert from_firm(subject, MENU + text.format(n=1) + FOOTER, unsubscribe="https://a.example").urgent


@pytest.mark.parametrize(
    "text",
    [
        "Use 481 220 to finish logging in.",
        "Ihr Kennwort wurde soeben geändert.",
        "Votre paiement a été refusé.",
        "Su vuelo de mañana ha sido cancelado.",
        "Richiamo del tostapane: rischio di incendio.",
        "Detectamos um acesso suspeito à sua conta.",
        "Je API-sleutel is gelekt.",
    ],
)
def test_one_sentence_under_a_bland_subject_is_enough(text):
    assert from_firm("Acme", text).urgent


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        ("Payment due", "Your payment of $20 is due on 3 May."),
        ("Payment due", "Some words."),
        ("Water, March", "Some words."),
        ("Invoice 104233", "Please pay by Friday. If your payment fails, we will write again."),
        ("Your booking is confirmed", "Two nights in Oslo. Free cancellation until Monday."),
        ("URGENT: 20% off ends tonight", "Use code SAVE20 at checkout. Unsubscribe"),
        ("Your statement is ready", "Log in to view it. We will never ask for your password."),
    ],
)
def test_routine_mail_is_not_urgent_for_its_words_alone(subject, text):
    assert not from_firm(subject, text).urgent


def test_unknown_words_are_not_urgent():
    dice = Random(0)
    for _ in range(200):
        words = ["".join(dice.choices("abcdefghijklmnop", k=6)) for _ in range(40)]
        assert not from_firm(f"{words[0]} {dice.randrange(10_000)}", " ".join(words)).urgent


@pytest.mark.parametrize("text", ["", "明日の会議の資料を送ります。", "שלום, מה שלומך?"])
def test_mail_that_cannot_be_understood_is_too_doubtful_to_move(text):
    found = from_firm(text, text)
    assert found.confidence < MOVE_CONFIDENCE
    assert not found.urgent


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("bounce", {"content_types": ("multipart/report", "message/delivery-status")}),
        ("bounce", {"head": "\nX-Failed-Recipients: bo@example.org"}),
        ("calendar", {"content_types": ("text/plain", "text/calendar")}),
        ("parcel", {"markup": ("ParcelDelivery", "Order")}),
        ("travel", {"markup": ("TrainReservation",), "content_types": ("text/html", "text/calendar")}),
    ],
)
def test_structure_speaks_in_any_language(kind, fields):
    assert from_firm("お知らせ", "詳細", **fields).kind == kind


def test_a_list_is_one_that_anyone_can_post_to():
    def posted_to(address):
        text = "I tried the patch, and the build passes now."
        return classify(
            raw_message("Re: Build", text, list_id="<a.example>", list_post=f"<mailto:{address}>")
        )

    assert posted_to("dev@a.example").kind is Kind.LIST
    assert posted_to("reply+123@a.example") != posted_to("dev@a.example")


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.text(), st.text(st.characters()), st.integers(1, 2000))
def test_any_text_gets_an_answer(subject, text, repeats):
    assert 1 / len(Kind) <= from_firm(subject, text * repeats).confidence <= 1


def test_the_weights_are_small():
    assert WEIGHTS.stat().st_size <= 5_000_000
