"""The `foldwise` command, run in this process."""

import json

from click.testing import CliRunner

from foldwise.cli.main import main


def run(*arguments, status=0, stdin=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def ask(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)
