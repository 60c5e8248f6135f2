"""Teaching one message that a program hands over."""

from foldwise.app.accounts import Account
from foldwise.app.folders import find_folder
from foldwise.app.teaching import NOWHERE, remember, teaching
from foldwise.app.whereabouts import Whereabouts
from foldwise.errors import FoldwiseError
from foldwise.mail.message import Message
from foldwise.mailboxes.protocol import Role
from foldwise.mailboxes.roles import role_of
from foldwise.sorting.decision import LEAVE


def teach_example(account: Account, message: Message, folder: str, now: float) -> None:
    """The sorter guesses first, since only checked guesses earn filing."""
    role = Role.INBOX if folder == LEAVE else role_of(folder)
    if role not in (Role.OWN, Role.INBOX):
        raise FoldwiseError(f"Mail is never filed in a folder called {folder}.")
    if role is Role.OWN and account.profile.location:
        folder = find_folder(account, folder)
    with teaching(account, now) as lessons:
        mail = remember(account, message)
        if mail.role == NOWHERE:
            decision = account.model.sorter().decide(account.model.features(mail), mail.arrived)
            account.model.note(mail, decision, mail.arrived, moved=False)
        lessons.observe(mail, Whereabouts(role, (folder or "INBOX",), mail.read, mail.flagged))
        if role is Role.INBOX:
            lessons.leave(mail)
    account.model.save_if_due()
