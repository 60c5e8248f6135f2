"""The figures by which the classifier is judged."""

from collections import Counter
from statistics import mean

from foldwise.kinds.kind import STAYING_KINDS, Classified, Kind

SAME_FOLDER = {Kind.PARCEL: Kind.PURCHASE, Kind.SOCIAL: Kind.NOTICE}  # As `tidy` proposes them.
ENOUGH = 8  # With fewer messages, a kind's recall is mostly luck.


def share(count: int, of: int) -> str:
    return f"{count} of {of} ({count / max(of, 1):.1%})"


def kind_figures(truth: list[Kind], found: list[Classified]) -> str:
    pairs = list(zip(truth, found, strict=True))
    counts, right = Counter(truth), Counter(kind for kind, one in pairs if one.kind is kind)
    recalls = {kind: right[kind] / count for kind, count in counts.items()}
    of_larger = mean(recall for kind, recall in recalls.items() if counts[kind] >= ENOUGH)
    may_move = [one for kind, one in pairs if kind not in STAYING_KINDS]
    moved = [
        SAME_FOLDER.get(kind, kind) is SAME_FOLDER.get(one.kind, one.kind)
        for kind, one in pairs
        if one.may_move
    ]
    return (
        f"mean recall {mean(recalls.values()):.3f}, and {of_larger:.3f} over kinds with {ENOUGH} or more\n  "
        + ", ".join(f"{kind} {right[kind]}/{counts[kind]}" for kind in Kind if kind in counts)
        + f"\n  right kind {share(right.total(), len(pairs))}"
        f" at a mean confidence of {mean(float(one.confidence) for one in found):.1%}"
        f"\n  moved {share(sum(one.may_move for one in may_move), len(may_move))},"
        f" right folder {share(sum(moved), len(moved))}"
    )


def urgency_figures(pairs: list[tuple[bool, Classified]]) -> str:
    """Each pair is whether a message is urgent, and what the classifier said."""
    urgent, routine = ([one.urgent for truth, one in pairs if truth is mark] for mark in (True, False))
    return (
        f"urgent missed {share(len(urgent) - sum(urgent), len(urgent))},"
        f" routine taken for urgent {share(sum(routine), len(routine))}"
    )
