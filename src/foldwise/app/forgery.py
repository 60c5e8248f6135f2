"""Mail that only claims to come from a sender whom the person knows."""

from foldwise.store.messages import Mail
from foldwise.store.store import Store

FAILURES_COMPARED, USUAL_FAILURES = 20, 3


def seems_forged(store: Store, mail: Mail) -> bool:
    """Lists and forwarders break DMARC as a matter of course. Then the person has filed such failures."""
    return (
        mail.dmarc == "fail"
        and store.messages.domain_has_passed_dmarc(mail)
        and store.messages.dmarc_of_filed(mail, FAILURES_COMPARED).count("fail") < USUAL_FAILURES
    )
