"""The digest that names a message wherever it is moved. Accounts store it, so it can never change."""

from hashlib import sha256

from foldwise.mail.limits import IDENTITY_BYTES

# Only fields that no store or client adds or rewrites. The newest Received tells two deliveries apart.
IDENTITY_FIELDS = ("message-id", "date", "from", "to", "cc", "subject", "received")


def identity(fields: dict[str, str], body: bytes) -> str:
    head = "\n".join([fields.get(name, "") for name in IDENTITY_FIELDS])
    return sha256(b"%b\n%b" % (head.encode(), body[:IDENTITY_BYTES].rstrip())).hexdigest()[:32]
