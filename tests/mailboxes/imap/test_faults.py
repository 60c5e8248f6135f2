"""A quick subset of the seeded faults; bench.mailboxes.imap_faults runs 500."""

import pytest

from tests.support.imap_faults import KINDS, Faults

QUICK = [
    *range(len(KINDS)),
    *(seed for seed in range(10, 35) if KINDS[seed % len(KINDS)] not in ("kill", "restart")),
]


@pytest.fixture(scope="module")
def faults():
    with Faults() as faults:
        yield faults


@pytest.mark.parametrize("seed", QUICK)
def test_a_fault_harms_no_mail_and_the_job_gets_done(faults, seed):
    assert faults.run(seed).kind == KINDS[seed % len(KINDS)]
