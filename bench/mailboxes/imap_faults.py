"""Seeded faults against a real Dovecot: python -m bench.mailboxes.imap_faults [COUNT] [FIRST_SEED]"""

import os
import sys
import tempfile
from collections import Counter

from tests.support.imap_faults import Faults


def main(count=500, first=0):
    tried, failed = [], 0
    with tempfile.TemporaryDirectory() as home, Faults() as faults:
        os.environ["FOLDWISE_HOME"] = home
        for seed in range(first, first + count):
            try:
                tried.append(faults.run(seed))
            except AssertionError as failure:
                failed += 1
                print(f"seed {seed} failed: {failure}", flush=True)
    print(f"{len(tried)} of {count} faults ended with the job done and every message there once, unchanged")
    for field in ("kind", "store", "offer", "job", "command", "when"):
        counts = Counter(getattr(trial, field) for trial in tried)
        print(f"  by {field}: " + ", ".join(f"{name} {number}" for name, number in counts.most_common()))
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
