import pytest

from foldwise.mailboxes.protocol import MailboxError
from tests.support.mailbox_contract import MailboxContract
from tests.support.servers import Cyrus


class TestImap(MailboxContract):
    @pytest.fixture
    def mailbox(self, any_rig, request):
        if isinstance(any_rig.client.server, Cyrus) and '"' in request.node.name:
            reason = "Cyrus allows no quotation mark in a folder's name"
            request.applymarker(pytest.mark.xfail(reason=reason, raises=MailboxError, strict=True))
        any_rig.client.create("Bills", "Travel")
        yield any_rig.mailbox
        assert not any_rig.proxy.sent(r"EXPUNGE|CLOSE|.*BODY\[")

    @pytest.fixture
    def seed(self, any_rig):
        return any_rig.client.add
