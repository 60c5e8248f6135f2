"""The paper's two learners and its experiments: `python -m bench.sorting.paper MAILBOXES [--defaults]`."""

import argparse
import time
from functools import cache
from pathlib import Path
from statistics import fmean

from bench.sorting.corpus import FILED, LISTS, NEWSGROUPS, WHOLE
from foldwise.app.reading.source import read_mail
from foldwise.app.replay.run import choose_learner, outcomes_of, timeline_of
from foldwise.app.replay.scoring import score
from foldwise.durations import DAY
from foldwise.mailboxes.local import open_source
from foldwise.sorting.paper.tokeniser import tokenise

SHARES = ("top1", "filed_share", "misfile_rate", "error", "hesitation")
EXPERIMENTS = [
    *(("bayes", {"relevant_tokens": count}) for count in (10, 50, 200, 1000, 0)),
    *(("bayes", {"refresh": lessons}) for lessons in (1, 100, 1000)),
    *(
        ("centroid", {"metric": metric, "relevant_tokens": count})
        for metric in ("scalar", "l2")
        for count in (50, 500, 0)
    ),
    *(("centroid", {"recency": share}) for share in (0.01, 0.1)),
    *(("centroid", {"ratio": ratio}) for ratio in (1.1, 3)),
]


@cache
def timeline_at(path):
    return timeline_of(read_mail(open_source(path), tokenise))


def print_row(label, paths, delay, learner, settings):
    timelines = [timeline_at(path) for path in paths]
    started = time.process_time()
    scores = [
        score(outcomes_of(choose_learner(learner, **settings).sorter, each, delay)) for each in timelines
    ]
    speed = sum(each.messages for each in scores) / (time.process_time() - started)
    means = " | ".join(f"{fmean(each.shares()[name] for each in scores):.3f}" for name in SHARES)
    print(f"| {label} | {learner} | {means} | {speed:,.0f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mailboxes", type=Path)
    parser.add_argument("--defaults", action="store_true", help="default settings, on every set of mailboxes")
    arguments = parser.parse_args()
    print("Means over mailboxes. Speed is messages a CPU second to decide and learn, without reading.")
    print("| run | learner | top-1 | filed | misfiled, of filed | error | hesitation | speed |")
    if arguments.defaults:
        for mailboxes in (FILED, WHOLE, LISTS[:1], LISTS[1:], [NEWSGROUPS]):
            paths = [arguments.mailboxes / name for name in mailboxes]
            for learner in ("bayes", "centroid"):
                print_row(f"{mailboxes[0].partition('/')[0]}, delay 1d", paths, DAY, learner, {})
        return
    for learner, settings in EXPERIMENTS:
        label = ", ".join(f"{name} {value}" for name, value in settings.items())
        print_row(
            f"filed, delay 0, {label}", [arguments.mailboxes / name for name in FILED], 0, learner, settings
        )


if __name__ == "__main__":
    main()
