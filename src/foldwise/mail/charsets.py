"""Bytes to text, in the charset that a message declares."""

import codecs
import re
from functools import lru_cache

import webencodings

_VENDOR = re.compile(r"^(?:x-)?(?:ms-(?=cp))?|[-_](?:ms|win|open)$")
_CODE_PAGE = re.compile(r"^(?:windows|win|cp|ms)[-_]?(?=\d)")
_ALIASES = {
    **dict.fromkeys(("cp50220", "cp50221", "cp50222"), "iso-2022-jp"),
    **dict.fromkeys(("cp20932", "cp51932"), "euc-jp"),
    **dict.fromkeys(("cn-gb", "cp51936", "cp54936"), "gbk"),
    "cp51949": "euc-kr",
    "latin-9": "iso-8859-15",
    "mac-ce": "mac-latin2",
}
_NOT_CHARSETS = ("idna", "punycode", "undefined", "unicode-escape", "raw-unicode-escape", "charmap")
# What mail programs write under these names is the larger set.
_LARGER = {"gbk": "gb18030", "iso2022_jp": "iso2022_jp_ext"}
_WINDOWS_JAPANESE = "foldwise.windows-japanese"


def to_text(data: bytes, charset: str) -> str:
    r"""An unknown charset counts as UTF-8.

    >>> to_text(b"\x1b$B-!\x1b(I12\x1b(B", "ISO-2022-JP"), to_text(b"\x89\xef", "CP932")
    ('①ｱｲ', '会')
    """
    codec, errors = _codec(charset), "replace"
    if codec.name == "iso2022_jp_ext":  # Windows also shifts to half-width kana and back with SO and SI.
        data = data.replace(b"\x0e", b"\x1b(I").replace(b"\x0f", b"\x1b(B")
    elif codec.name == "iso2022_jp_2":  # Python's decoder raises RuntimeError after any other such escape.
        data = re.sub(rb"\x1b\.(?![AFB])", b"?", data)
    if codec.name in ("iso2022_jp_ext", "euc_jp"):
        errors = _WINDOWS_JAPANESE
    text: str = webencodings.decode(data, codec, errors)[0]
    return (
        text.encode(errors="replace").decode() if codec.name == "utf-7" else text
    )  # It can spell surrogates.


@lru_cache(maxsize=256)
def _codec(label: str) -> webencodings.Encoding:
    """Senders use labels loosely, as web pages do, so the WHATWG table comes before Python's own."""
    plain = _CODE_PAGE.sub("cp", _VENDOR.sub("", label.lower()))
    for_python = _ALIASES.get(plain, plain)
    web = webencodings.lookup(label) or webencodings.lookup(for_python)
    try:
        name = web.codec_info.name if web and web.name != "replacement" else codecs.lookup(for_python).name
        b"?".decode(name, "replace")  # Refuses zlib and the like.
    except (LookupError, ValueError):
        name = "utf-8"
    name = "utf-8" if name in _NOT_CHARSETS else _LARGER.get(name, name)
    return webencodings.Encoding(name, codecs.lookup(name))


def _windows_japanese(error: UnicodeError) -> tuple[str, int]:
    """Windows puts the characters that it added to Shift JIS in the same cells of the other encodings."""
    assert isinstance(error, UnicodeDecodeError)
    pair = error.object[error.start : error.start + 2]
    if 0xA1 <= pair[0] <= 0xDF and error.encoding != "euc_jp":
        return pair[:1].decode("cp932", "replace"), error.start + 1
    row, cell = (pair[0] & 0x7F) - 0x21, (pair[-1] & 0x7F) - 0x21
    if (
        len(pair) < 2
        or {pair[0] > 0x7F, pair[1] > 0x7F} != {error.encoding == "euc_jp"}
        or not (0 <= row < 94 and 0 <= cell < 94)
    ):
        return "\ufffd", error.end
    lead, trail = divmod(row * 94 + cell, 188)  # Encoding Standard, the Shift_JIS encoder.
    shifted = bytes([lead + (0x81 if lead < 0x1F else 0xC1), trail + (0x40 if trail < 0x3F else 0x41)])
    return shifted.decode("cp932", "replace")[0], error.start + 2


codecs.register_error(_WINDOWS_JAPANESE, _windows_japanese)
