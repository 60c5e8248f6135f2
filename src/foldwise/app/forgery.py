"""Mail that only claims to come from a sender whom the person knows."""

from foldwise.store.messages import Mail
from foldwise.store.store import Store

FAILURES_COMPARED, USUAL_FAILURES = 20, 3


def seems_forged(store: Store, mail: Mail) -> bool:
    """Lists and forwarders break DMARC as a matter of course. Then the person has filed such failures."""
    return (
        mail.dmarc == "fail"
        and store.messages.has_passed_dmarc(_site(mail.sender))
        and store.messages.dmarc_of_filed(mail, FAILURES_COMPARED).count("fail") < USUAL_FAILURES
    )


def _site(address: str) -> str:
    """
    >>> _site("a@mail.bank.example"), _site("a@mail.bank.co.uk")
    ('bank.example', 'bank.co.uk')
    """
    labels = address.rpartition("@")[2].split(".")
    return ".".join(labels[-3 if len(labels) > 2 and len(labels[-2]) <= 3 and len(labels[-1]) == 2 else -2 :])
