"""Changes to a plan, from the words that a person types for its rows and senders."""

from collections.abc import Collection

from foldwise.app.tidy.choices import DROPPED, Edits
from foldwise.app.tidy.plan import Plan, Row
from foldwise.app.tidy.series import untagged
from foldwise.errors import FoldwiseError
from foldwise.mailboxes.roles import comparable


def rename_row(plan: Plan, row: str, folder: str) -> Edits:
    """`folder` is a new name or a folder that the person has. A dropped row comes back."""
    if not folder.strip():
        raise FoldwiseError("A folder needs a name.")
    edits = plan.edits
    return edits._replace(folders={**edits.folders, _find_row(plan, row).key: folder})


def drop_row(plan: Plan, row: str) -> Edits:
    edits = plan.edits
    return edits._replace(folders={**edits.folders, _find_row(plan, row).key: DROPPED})


def keep_sender(plan: Plan, sender: str) -> Edits:
    offered = {each.key for row in plan.rows for each in row.senders}
    return plan.edits._replace(kept=plan.kept | _find_senders(plan, offered, sender, "in the plan"))


def unkeep_sender(plan: Plan, sender: str) -> Edits:
    return plan.edits._replace(kept=plan.kept - _find_senders(plan, plan.kept, sender, "that you keep"))


def _find_row(plan: Plan, typed: str) -> Row:
    """By its number, the folder that was proposed for it, or the folder that it has now."""
    wanted = comparable(typed)
    for rows in (
        [row for number, row in enumerate(plan.rows, 1) if wanted in (str(number), comparable(row.key))],
        [row for row in plan.rows if wanted == comparable(row.folder)],
    ):
        if len(rows) > 1:
            raise FoldwiseError(f"Several rows go to {rows[0].folder}. Give the number of the one you mean.")
        if rows:
            return rows[0]
    raise FoldwiseError(f"The plan has no row {typed}. Give a row's number or its folder.")


def _find_senders(plan: Plan, keys: Collection[str], typed: str, which: str) -> set[str]:
    """By list, address, domain or name; also as a header spells it."""
    name = " ".join(typed.lower().split())
    address = untagged(name.rpartition("<")[2].rstrip(">").removeprefix("*").lstrip("@"))
    endings = (f"@{address}", f".{address}") if "." in address else ()
    found = {key for key in keys if key in (address, address.replace("@", ".")) or key.endswith(endings)}
    for sender in (sender for row in plan.rows for sender in row.senders if sender.key in keys):
        # A newsletter is known by its list's id, but people know its address. A poster is no list.
        is_own_address = sender.name != sender.key and untagged(sender.address) == address
        if is_own_address or sender.name.lower() == name:
            found.add(sender.key)
    if not found:
        raise FoldwiseError(
            f"No sender {which} is {typed}. Give its address or its name as the plan shows it."
        )
    return found
