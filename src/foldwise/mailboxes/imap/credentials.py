"""How to sign in to an account, and where its secrets are kept."""

import subprocess
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from foldwise.mailboxes.imap.errors import SignInFailed
from foldwise.mailboxes.imap.files import read_private, write_private
from foldwise.mailboxes.imap.location import Server

FILE_NAME = "sign-in.json"
KEYRING_SERVICE = "foldwise"
ACCESS = " (access token)"
COMMAND_SECONDS = 120  # Long enough to unlock a password manager.
SIGN_IN_AGAIN = "Run `foldwise add` again, with the same name and location, to sign in afresh."


@dataclass(slots=True)
class Credentials:
    server: Server
    ca_file: str | None = None
    password_command: str | None = field(default=None, repr=False)
    token_url: str | None = None  # Set for OAuth, like the next two.
    client_id: str | None = None
    client_secret: str | None = field(default=None, repr=False)
    secret: str | None = field(default=None, repr=False)  # A password, or OAuth's refresh token.
    in_keyring: bool = False
    access_token: str | None = field(default=None, repr=False)  # Kept where `secret` is.
    access_expires: float = 0.0

    def password(self) -> str:
        return run_password_command(self.password_command) if self.password_command else self.secret or ""


def run_password_command(command: str) -> str:
    """Its first line is the password, as `pass` prints it. Errors quote neither it nor its output."""
    try:
        done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, timeout=COMMAND_SECONDS)
    except subprocess.TimeoutExpired:
        raise SignInFailed(f"The password command did not end within {COMMAND_SECONDS} seconds.") from None
    if done.returncode:
        raise SignInFailed(f"The password command failed with exit status {done.returncode}.")
    lines = done.stdout.splitlines()
    if not lines or not lines[0]:
        raise SignInFailed("The password command printed no password.")
    return lines[0].decode("utf-8-sig", errors="replace")


def save_credentials(directory: Path, credentials: Credentials) -> None:
    """The secret goes into the system keyring if there is one, and otherwise into the private file."""
    credentials.in_keyring = False
    if credentials.secret:
        import keyring

        with suppress(Exception):  # Each backend fails in its own way.
            keyring.set_password(KEYRING_SERVICE, _keyring_name(directory), credentials.secret)
            credentials.in_keyring = _from_keyring(directory) == credentials.secret
            # If this fails, the server refuses the token that is there, and a new one is fetched.
            if credentials.access_token:
                keyring.set_password(
                    KEYRING_SERVICE, _keyring_name(directory, ACCESS), credentials.access_token
                )
    if not credentials.in_keyring:
        _clear_keyring(directory)
    content = asdict(credentials) | ({"secret": None, "access_token": None} if credentials.in_keyring else {})
    write_private(directory / FILE_NAME, content)


def load_credentials(directory: Path) -> Credentials:
    content = read_private(directory / FILE_NAME) or {}
    try:
        credentials = Credentials(Server(*content.pop("server")), **content)
    except (KeyError, TypeError):
        raise SignInFailed(f"{directory / FILE_NAME} is missing or damaged. {SIGN_IN_AGAIN}") from None
    if credentials.in_keyring:
        credentials.secret = _from_keyring(directory)
        if not credentials.secret:
            raise SignInFailed(
                "The system keyring is locked, out of reach, or no longer holds this account's secret. "
                f"{SIGN_IN_AGAIN} Outside a desktop session, use --password-command."
            )
        if credentials.access_expires:
            credentials.access_token = _from_keyring(directory, ACCESS)
    return credentials


def unencrypted_notice(credentials: Credentials, directory: Path) -> str | None:
    if not credentials.secret or credentials.in_keyring:
        return None
    kept, advice = (
        ("grant", "") if credentials.token_url else ("password", " --password-command stores none.")
    )
    return (
        f"No system keyring: the {kept} is stored unencrypted in {directory / FILE_NAME}. "
        f"You, root and any backup of that folder can read it.{advice}"
    )


def forget_credentials(directory: Path) -> None:
    _clear_keyring(directory)
    (directory / FILE_NAME).unlink(missing_ok=True)


def _clear_keyring(directory: Path) -> None:
    if (read_private(directory / FILE_NAME) or {}).get("in_keyring"):
        import keyring

        for suffix in ("", ACCESS):
            with suppress(Exception):
                keyring.delete_password(KEYRING_SERVICE, _keyring_name(directory, suffix))


def _keyring_name(directory: Path, suffix: str = "") -> str:
    return f"{directory.resolve()}{suffix}"


def _from_keyring(directory: Path, suffix: str = "") -> str | None:
    import keyring

    with suppress(Exception):
        return keyring.get_password(KEYRING_SERVICE, _keyring_name(directory, suffix))
    return None
