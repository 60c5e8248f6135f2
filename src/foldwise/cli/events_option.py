"""The option of the commands that turn mail into an event table."""

import click

by_option = click.option(
    "--by",
    type=click.Choice(["folder", "kind"]),
    default="folder",
    show_default=True,
    help="An event's category. Kinds are the same for everyone.",
)
