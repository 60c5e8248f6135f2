"""The paper's tokens (2.1)."""

import re
from typing import NamedTuple

import snowballstemmer

from foldwise.mail.message import Message

_QUOTED_LINE = re.compile(r"^[ \t]*>.*", re.MULTILINE)
# Clients that quote without ">" put the whole earlier message below one of these.
_QUOTED_REST = re.compile(
    r"-- ?Original Message ?--|^_{20,}\nFrom:|\bOn [^\n]{5,200} wrote:(?!\s*>)", re.MULTILINE | re.IGNORECASE
)
_UNSPACED = "\u0e00-\u0eff\u3040-\u9fff"  # Thai, Lao, kana and Han.
_TOKEN = re.compile(
    r"(?:https?://(?:www\.)?|www\.)([\w-]+(?:\.[\w-]+)*)\S*"
    r"|[\w.+-]{1,64}+@([\w-]+(?:\.[\w-]+)+)"
    rf"|([{_UNSPACED}]+)"
    rf"|([^\W_{_UNSPACED}]+)"
)
_STEMMER = snowballstemmer.stemmer("english")


class Tokenised(NamedTuple):
    identity: str
    arrived: float
    sender: str
    tokens: str  # With spaces between them, once for each occurrence.


def tokenise(message: Message) -> Tokenised:
    people = [f"FROM_{message.sender}"] if message.sender else []
    people += [f"TO_{address}" for address in message.to + message.cc]
    tokens = [*tokens_of(message.subject), *people, *tokens_of(without_quotes(message.text))]
    return Tokenised(message.identity, message.arrived, message.sender, " ".join(tokens))


def without_quotes(text: str) -> str:
    return _QUOTED_LINE.sub("", _QUOTED_REST.split(text, maxsplit=1)[0])


def tokens_of(text: str) -> list[str]:
    """
    >>> tokens_of("Meetings, at https://www.example.org/x?y or with Ann@Example.net: 請求書")
    ['meet', 'at', 'HTTPADDR_example.org', 'or', 'with', 'EMAILADDR_example.net', '請求', '求書']
    """
    tokens: list[str] = []
    for site, domain, unspaced, word in _TOKEN.findall(text.lower()):
        if word:
            tokens.append(_STEMMER.stemWord(word))
        elif unspaced:  # The paper knows only English. Pairs of characters stand in for words.
            tokens += [unspaced[start : start + 2] for start in range(max(len(unspaced) - 1, 1))]
        else:
            tokens.append(f"HTTPADDR_{site}" if site else f"EMAILADDR_{domain}")
    return tokens
