"""Mail with a rhythm: bills, statements, newsletters and reports."""

from collections.abc import Iterator
from datetime import date

from foldwise.app.demo.invented import prose
from foldwise.app.demo.invented.dice import DAY, Dice, working_day
from foldwise.app.demo.invented.letter import INBOX, TRASH, Letter, Party

AUTOMATIC = (("Auto-Submitted", "auto-generated"),)
ENERGY = Party("Brightwatt Energy", "hello@brightwatt.example")
PHONE = Party("Pipit Mobile", "no-reply@pipit.example")
BANK = Party("Tern Bank", "service@ternbank.example")

# Name, sender, subject, months between bills, typical amount.
BILLS = (
    ("electricity", ENERGY, "Your electricity bill for {day:%B %Y}", 1, 84),
    ("phone", PHONE, "Robin, your {day:%B} bill is ready ({amount})", 1, 22),
    ("broadband", Party("Fernlink", "billing@fernlink.example"), "Invoice FL-{number}", 1, 35),
    ("card", BANK, "Your card statement of {day:%d %b %Y}", 1, 640),
    ("storage", Party("Wolkenbox", "konto@wolkenbox.example"), "Ihre Rechnung Nr. {number}", 1, 4),
    ("water", Party("Vale Water", "accounts@valewater.example"), "Water bill {number} is ready", 3, 130),
    ("insurance", Party("Oakum Insurance", "renewals@oakum.example"), "Home cover for {day:%Y}", 12, 310),
)


def bills(dice: Dice) -> Iterator[Letter]:
    random = dice.random
    offset = random.randrange(28)
    for position, (name, sender, subject, months, typical) in enumerate(BILLS):
        # Spread over the month, so that whenever the year ends, some bill has just been due.
        day_of_month = 1 + (offset + 6 * position) % 28
        jitter, phase = random.choice((0, 1, 2, 3, 4)), random.randrange(months)
        settle = working_day if dice.chance(0.5) else lambda day: day
        account, html_only = random.randrange(10**7, 10**8), dice.chance(0.6)
        for due in dice.days():
            if due.day != day_of_month or due.month % months != phase:
                continue
            day, amount = settle(due + random.randint(0, jitter) * DAY), dice.amount(typical)
            yield Letter(
                dice.at(day, 5, 17),
                sender,
                subject.format(day=due, amount=amount, number=random.randrange(10**5, 10**6)),
                f"Hello Robin,\nYour {name} bill for account {account} comes to {amount}.\n"
                f"We will collect it by direct debit on {day + 14 * DAY:%d %B %Y}.",
                dice.usually("Bills"),
                f"bill/{name}",
                html_only=html_only,
                headers=AUTOMATIC,
                latest=dice.end_of(settle(due + jitter * DAY)),
            )


def payslips(dice: Dice) -> Iterator[Letter]:
    for month_end in (day for day in dice.days() if (day + DAY).day == 1):
        day = working_day(month_end, -1)
        yield Letter(
            dice.at(day, 9, 11),
            Party("Studio payroll", "payroll@studio.example"),
            f"Payslip, {day:%B %Y}",
            f"Your pay of {dice.amount(2700)} reaches your account today. See the staff portal.",
            dice.usually("Money"),
            "bill/payslip",
            latest=dice.end_of(day),
        )


def newsletters(dice: Dice) -> Iterator[Letter]:
    random = dice.random
    # Name, subject, days between issues, the person's choice.
    for name, subject, period, folder in (
        ("Slow Post", "{headline}", 7, "Newsletters"),
        ("Field Notes", "Field Notes #{issue}: {headline}", 7, "Newsletters"),
        ("Town Crier", "What's on from {day:%d %B}", 14, INBOX),
    ):
        slug, hour = name.lower().replace(" ", ""), random.uniform(6, 18)
        for issue, due in enumerate(list(dice.days())[random.randrange(period) :: period], 112):
            yield Letter(
                dice.at(due + DAY if dice.chance(0.05) else due, hour, hour + 1),
                Party(name, f"letters@{slug}.example"),
                subject.format(headline=prose.headline(random), issue=issue, day=due),
                "\n".join([*(f"{prose.headline(random)}." for _ in range(6)), "Unsubscribe at any time."]),
                dice.usually(folder, 0.03, TRASH),
                f"newsletter/{slug}",
                html_only=True,
                headers=(
                    ("List-Id", f"<{slug}.example>"),
                    ("List-Unsubscribe", f"<https://{slug}.example/u>"),
                ),
                latest=dice.end_of(due + DAY),
            )


def reports(dice: Dice) -> Iterator[Letter]:
    for day in dice.days():
        if day == working_day(day):
            yield _backup_report(dice, day)


def _backup_report(dice: Dice, day: date) -> Letter:
    failed = dice.chance(0.02)  # Same sender and subject, but the person keeps these in sight.
    outcome = "FAILED: the disk is full. Act now." if failed else "finished without errors."
    return Letter(
        dice.at(day, 6, 6.5),
        Party("Studio backups", "backup@studio.example"),
        f"Backup report {day:%Y-%m-%d}",
        f"The nightly backup of {dice.random.randint(400, 990)} files {outcome}",
        INBOX if failed else "Work/Reports",
        "report/backup",
        headers=AUTOMATIC,
        latest=dice.end_of(day),
    )
