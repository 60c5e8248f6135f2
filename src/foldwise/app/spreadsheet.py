"""Other people's text in a CSV file."""


def inert(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula.

    >>> inert("=1+1"), inert("Bills")
    ("'=1+1", 'Bills')
    """
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
