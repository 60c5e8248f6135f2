from foldwise.kinds.kind import MOVE_CONFIDENCE, Classified, Kind
from foldwise.kinds.vouching import vouch


def sure(kind, count, subject):
    return [(f"{subject} {n}", Classified(kind, 0.99, False)) for n in range(count)]


def settled(witnesses, subject, kind, confidence, urgent=False):
    subjects, found = zip(*witnesses, (subject, Classified(kind, confidence, urgent)), strict=True)
    *others, last = vouch(subjects, found)
    assert others == list(found[:-1])
    return last


def test_one_address_sends_several_kinds_and_each_series_settles_its_own():
    shop = sure(Kind.PARCEL, 5, "Your parcel") + sure(Kind.NEWSLETTER, 50, "Weekly offers")
    found = settled(shop, "Your parcel 77", Kind.NOTICE, 0.6)
    assert found.kind is Kind.PARCEL
    assert found.confidence >= MOVE_CONFIDENCE
    assert settled(shop, "Receipt", Kind.PURCHASE, 0.7) == (Kind.PURCHASE, 0.7, False)


def test_a_sender_of_one_kind_vouches_for_a_new_subject():
    found = settled(sure(Kind.NEWSLETTER, 8, "Issue"), "A surprise", Kind.NEWSLETTER, 0.5)
    assert found == (Kind.NEWSLETTER, 0.9, False)


def test_a_personal_note_from_a_newsletters_address_stays_personal():
    assert settled(sure(Kind.NEWSLETTER, 50, "Issue"), "Your question", Kind.PERSON, 0.4).kind is Kind.PERSON


def test_too_few_or_divided_witnesses_change_nothing():
    divided = sure(Kind.MONEY, 5, "Your order") + sure(Kind.PURCHASE, 5, "Your order")
    for witnesses in (sure(Kind.MONEY, 2, "Your order"), divided):
        assert settled(witnesses, "Your order 9", Kind.NOTICE, 0.4) == (Kind.NOTICE, 0.4, False)


def test_urgency_is_never_voted_away():
    assert settled(sure(Kind.MONEY, 50, "Your payment"), "Your payment failed", Kind.MONEY, 0.6, True).urgent


def test_no_messages():
    assert vouch([], []) == []
