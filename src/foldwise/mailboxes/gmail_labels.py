"""The X-Gmail-Labels field of a Google Takeout export, which mixes folders with states, in any language."""

import csv
import re

from foldwise.mail.encodings import decode_words
from foldwise.mailboxes.folder_words import bare_words, name_set
from foldwise.mailboxes.protocol import Role
from foldwise.mailboxes.roles import role_of

_STATES = name_set(
    """opened, unread, important, starred, chat, muted, scheduled, geöffnet, ungelesen, wichtig, markiert,
    ouvert, ouverts, ouvertes, non lu, non lus, importants, suivis, messages suivis, abierto, abiertos,
    no leído, no leídos, importante, importantes, destacado, destacados, aperto, aperti, da leggere,
    non letto, importanti, speciali, aberto, aberta, abertos, abertas, não lida, não lidas, não lido,
    com estrela, geopend, ongelezen, belangrijk, met ster, öppnat, öppnade, oläst, olästa, viktigt,
    stjärnmärkt, åbnet, ulæst, vigtig, åpnet, ulest, viktig, avattu, lukematon, tärkeä, otwarte,
    nieprzeczytane, ważne, oznaczone gwiazdką, otevřeno, nepřečtené, důležité, открытые, открыто,
    прочитанные, непрочитанные, важные, важное, помеченные, 開封済み, 未読, 重要, スター付き, 已打开, 未读,
    已加星标, 已開啟, 未讀, 已加星號, 열림, 읽지않음, 중요, 별표편지함"""
)
# The inbox's tabs, and the keywords that IMAP clients have set.
_AUTOMATIC = re.compile(
    r"category (?:personal|social|promotions|updates|forums|purchases|travel|bills|finance|reservations)$"
    r"|(?:kategorie|kategoria|kategori|catégorie|categoría|categoria|categorie|категория)\W"
    r"|カテゴリ|类别|類別|카테고리"
)


def folders_of(field: str) -> list[str]:
    """
    >>> folders_of('=?UTF-8?Q?Ge=C3=B6ffnet,Kategorie_Werbung,Reiseb=C3=BCro,"Lee,_Ann"?=')
    ['Reisebüro', 'Lee, Ann']
    """
    text = " ".join(decode_words(field).split())  # The commas may be inside an encoded word.
    labels = dict.fromkeys(label.strip() for label in next(csv.reader([text], skipinitialspace=True), []))
    folders = [label for label in labels if label and not _is_state(label)]
    # Gmail hides these from their other labels.
    hidden = [folder for folder in folders if role_of(folder) in (Role.TRASH, Role.JUNK, Role.DRAFTS)]
    return hidden or folders or ["Archive"]


def _is_state(label: str) -> bool:
    name = bare_words(label)
    return label.startswith("IMAP_") or name in _STATES or bool(_AUTOMATIC.match(name))
