"""Plain words for what sockets and TLS report."""

import errno
import socket
import ssl

_BY_KIND: dict[type[BaseException], str] = {
    socket.gaierror: "no server of that name was found. Check its spelling, and the network",
    ConnectionRefusedError: "nothing answers at that port. Check the port, and that the server is running",
    TimeoutError: "no answer came in time. The server may be overloaded, or a firewall in the way",
    ssl.SSLCertVerificationError: "its certificate is not trusted. A proxy or sign-in page may be in the way",
    ssl.SSLEOFError: "the server, or something on the way to it, hung up",
    ssl.SSLZeroReturnError: "the server, or something on the way to it, hung up",
    ssl.SSLError: "secure TLS could not be agreed or kept up. Foldwise needs TLS 1.2 or later",
    ConnectionError: "the server, or something on the way to it, hung up",
}
_NO_ROUTE = (errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTUNREACH, errno.EADDRNOTAVAIL)

# OpenSSL's X509_V_ERR numbers.
_NOT_YET_VALID, _EXPIRED, _OTHER_NAME, _OTHER_ADDRESS = 9, 10, 62, 64


def network_cause(error: BaseException) -> str | None:
    """None if the network is not to blame. Libraries wrap its errors, so the innermost one counts."""
    if cause := error.__context__ and network_cause(error.__context__):
        return cause
    if isinstance(error, OSError) and error.errno in _NO_ROUTE:
        return "this machine has no route to it. Check the network"
    if "socket error: EOF" in str(error) or "unterminated line" in str(error):  # From imaplib.
        return _BY_KIND[ConnectionError]
    return next((words for kind, words in _BY_KIND.items() if isinstance(error, kind)), None)


def certificate_cause(error: ssl.SSLCertVerificationError, ca_file: str | None) -> str:
    if error.verify_code == _EXPIRED:
        return "it has expired. Whoever runs the server must renew it, unless this machine's clock is wrong"
    if error.verify_code == _NOT_YET_VALID:
        return "it is not valid yet. Check this machine's clock"
    if error.verify_code in (_OTHER_NAME, _OTHER_ADDRESS):
        return "it is made out to another name. Give `foldwise add` the server under that name"
    if ca_file:
        return (
            f"it does not check out against {ca_file} ({error.verify_message}). That file must hold the "
            "authority that signed the server's present certificate, or that certificate itself"
        )
    return (
        f"no authority that this system knows has signed it ({error.verify_message}). "
        "For a private authority or a self-signed certificate, give `foldwise add` its --ca-file"
    )
