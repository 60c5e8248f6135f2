"""Mail that only claims to come from a sender whom the person knows."""

from foldwise.app.reading.successors import topic_of
from foldwise.mail.addresses import organisation
from foldwise.store.messages import Mail
from foldwise.store.store import Store

FAILURES_COMPARED, USUAL_FAILURES = 20, 3


def seems_forged(store: Store, mail: Mail, folder: str = "") -> bool:
    """Lists and forwarders break DMARC as a matter of course. Then the person has filed such failures.

    With `folder` they must be there, or a forger could borrow a list's name to reach the bank's folder.
    """
    if mail.dmarc != "fail" or not store.messages.has_passed_dmarc(organisation(mail.sender)):
        return False
    filed = store.messages.dmarc_of_filed(mail, FAILURES_COMPARED)
    there = [result for result, home in filed if not folder or topic_of(home) == topic_of(folder)]
    return there.count("fail") < USUAL_FAILURES
