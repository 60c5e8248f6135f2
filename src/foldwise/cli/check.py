from typing import Any

import click

from foldwise.app.accounts import account_faults, choose_names
from foldwise.app.check import Checked, check_account
from foldwise.cli.options import json_option
from foldwise.cli.output import print_json, say
from foldwise.errors import FoldwiseError


@click.command()
@click.argument("name", required=False)
@click.option("--transcript", is_flag=True, help="Print a report for others, with no names, mail or secrets.")
@json_option
def command(name: str | None, transcript: bool, as_json: bool) -> None:
    """Test sign-in, folders, reading, moves and IDLE, and say what is wrong. Changes no mail.

    The exit status is 2 if it finds a fault.
    """
    accounts = [check_account(each) for each in choose_names(name)]
    if as_json:
        print_json({"accounts": [(_report if transcript else _json_form)(checked) for checked in accounts]})
    else:
        for checked in accounts:
            (_tell_report if transcript else _tell)(checked)
    faults = account_faults() if name is None else []
    if transcript and (faults or not all(checked.works for checked in accounts)):
        raise FoldwiseError("The check found a fault. Without --transcript it says what to do.")
    if faults := faults + [f"The check of {each.name} found a fault." for each in accounts if not each.works]:
        raise FoldwiseError("\n".join(faults))


def _json_form(checked: Checked) -> dict[str, Any]:
    findings = [finding._asdict() for finding in checked.findings]
    return {"name": checked.name, "works": checked.works, "findings": findings}


def _report(checked: Checked) -> dict[str, Any]:
    """The findings' own words name servers and folders, so they are left out."""
    findings = [{"topic": finding.topic, "level": finding.level} for finding in checked.findings]
    return {"works": checked.works, "findings": findings, "transcript": checked.transcript}


def _tell(checked: Checked) -> None:
    say(checked.name)
    for topic, level, text in checked.findings:
        say(f"  {level:<5}  {topic:<12}  {' '.join(text.splitlines())}")


def _tell_report(checked: Checked) -> None:
    for line in [*checked.transcript, *(f"{level}: {topic}" for topic, level, _ in checked.findings)]:
        say(line)
