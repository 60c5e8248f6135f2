"""The schema. Change it by adding a numbered file: a database's version is the number that it has had.

Tables are STRICT, so that the integrity check also finds a value whose type was garbled.
A semicolon at the end of a line ends a statement.
"""

from pathlib import Path

MIGRATIONS = sorted(Path(__file__).parent.glob("*.sql"))
