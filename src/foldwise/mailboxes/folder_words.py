"""The words that folders' names are made of, in about twenty languages."""

import re
import unicodedata
from functools import lru_cache

from foldwise.mailboxes.protocol import Role

_NAMES = {
    Role.INBOX: """inbox, posteingang, boîte de réception, bandeja de entrada, recibidos, posta in arrivo,
        caixa de entrada, postvak in, inkorg, inkorgen, indbakke, innboks, saapuneet, odebrane,
        skrzynka odbiorcza, doručená pošta, beérkező levelek, gelen kutusu, входящие, вхідні, 受信トレイ,
        受信箱, 收件箱, 收件匣, 받은편지함""",
    Role.SENT: """sent, sent items, sent mail, sent messages, sentmail, sentitems, gesendet,
        gesendete elemente, gesendete objekte, gesendete nachrichten, envoyés, envoyé, éléments envoyés,
        messages envoyés, enviados, enviado, enviadas, elementos enviados, itens enviados,
        e mails enviados, correio enviado, posta inviata, inviata, inviati, verzonden, verzonden items,
        verzonden berichten, skickat, skickade, sendt, sendt post, sendte elementer, lähetetyt, wysłane,
        elementy wysłane, odeslané, odeslaná pošta, elküldött levelek, gönderilmiş öğeler,
        gönderilmiş postalar, отправленные, надіслані, 送信済み, 送信済みメール, 送信済みアイテム, 已发送,
        已发邮件, 已发送邮件, 寄件備份, 보낸편지함""",
    Role.DRAFTS: """drafts, draft, outbox, unsent messages, templates, entwürfe, entwurf, postausgang,
        brouillons, brouillon, boîte d'envoi, borradores, borrador, bandeja de salida, bozze, rascunhos,
        concepten, utkast, kladder, luonnokset, wersje robocze, kopie robocze, koncepty, piszkozatok,
        taslaklar, черновики, чернетки, 下書き, 草稿, 草稿箱, 임시보관함, send later""",
    Role.TRASH: """trash, bin, deleted, deleted items, deleted messages, deleted mail, trashcan,
        trash can, wastebasket, recycle bin, recently deleted, recoverable items, expunged, papierkorb,
        gelöscht, gelöschte elemente, gelöschte objekte, corbeille, éléments supprimés, papelera,
        elementos eliminados, cestino, posta eliminata, lixeira, lixo, itens excluídos, prullenbak,
        prullenmand, verwijderde items, papperskorgen, papperskorg, borttaget, papirkurv, slettet post,
        slettede elementer, roskakori, poistetut, kosz, elementy usunięte, koš, odstraněná pošta, kuka,
        çöp kutusu, silinmiş öğeler, корзина, удаленные, удалённые, кошик, ゴミ箱, ごみ箱,
        削除済みアイテム, 已删除, 已删除邮件, 垃圾桶, 휴지통, 지운 편지함, 已刪除, 刪除的郵件, 垃圾箱,
        废件箱, trashed, trash folder, rubbish, garbage, gelöschte nachrichten, supprimés,
        messages supprimés, eliminados, mensajes eliminados, elementi eliminati, itens eliminados,
        itens apagados, verwijderde berichten, slettet, slettede, borttagna objekt, удаленные элементы,
        видалені, törölt elemek, coș de gunoi, elemente șterse, κάδος, κάδος απορριμμάτων, sampah,
        thùng rác, אשפה, المهملات, ถังขยะ, smeće, paperera""",
    Role.JUNK: """junk, spam, junk mail, junk email, junk e mail, bulk, bulk mail, junkmail,
        quarantine, learn spam, spam mail, spambox, spamverdacht, unerwünscht,
        courrier indésirable, indésirables, pourriel, correo no deseado, posta indesiderata,
        lixo eletrônico, ongewenste e mail, skräppost, uønsket post, søppelpost, roskaposti,
        wiadomości śmieci, nevyžádaná pošta, спам, нежелательная почта, 迷惑メール,
        垃圾邮件, 垃圾郵件, 스팸함, 스팸메일함, 정크 메일, junk folder, spam folder, probably spam,
        possible spam, suspected spam, caughtspam, almost certainly spam, infected items, spam verdacht,
        pourriels, correo basura, no deseado, indesiderata, ongewenst, ongewenste berichten,
        ongewenste post, uønsket e post, skräp, levélszemét, gereksiz, önemsiz, ανεπιθύμητα""",
    Role.ARCHIVE: """archive, archives, archived, archiv, archiviert, archivé, archivés, archivo, archivado,
        archivados, archivio, archiviati, arquivo, arquivo morto, arquivado, arquivadas, archief,
        gearchiveerd, arkiv, arkiverat, arkiverade, arkisto, archiwum, zarchiwizowane, arşiv, архив, архів,
        アーカイブ, アーカイブ済み, 归档, 存档, 已归档, 封存, 보관함, online archive, in place archive,
        archivedmail, zarchive, mailarchiv, mailarchive, jahresarchiv, archivage, archieven, arhiva,
        archívum, αρχείο, inboxold, oldinbox""",
    Role.ALL: """all mail, alle nachrichten, alle e mails, tous les messages, tutti i messaggi,
        todos os e mails, todo o correio, alle berichten, alla mail, вся почта, すべてのメール, 所有邮件,
        所有郵件, 전체보관함""",
    # Search results count even while they are empty, and Outlook fills the last two itself.
    Role.VIEW: "search results, mfolder, vfolder, mairix, suchergebnisse, sync issues, conversation history",
    Role.SNOOZED: "snoozed, zurückgestellt, pospuestos, posticipati, adiados, gesnoozed, отложенные",
}
_MONTHS = (
    "jan, january, januar, jänner, janvier, enero, gennaio, janeiro, januari, styczeń, январь",
    "feb, february, februar, février, febrero, febbraio, fevereiro, februari, luty, февраль",
    "mar, march, märz, mars, marzo, março, maart, marts, marzec, март",
    "apr, april, avril, abril, aprile, kwiecień, апрель",
    "may, mai, mayo, maggio, maio, mei, maj, май",
    "jun, june, juni, juin, junio, giugno, junho, czerwiec, июнь",
    "jul, july, juli, juillet, julio, luglio, julho, lipiec, июль",
    "aug, august, août, agosto, augustus, augusti, sierpień, август",
    "sep, sept, september, septembre, septiembre, settembre, setembro, wrzesień, сентябрь",
    "oct, okt, october, oktober, octobre, octubre, ottobre, outubro, październik, октябрь",
    "nov, november, novembre, noviembre, novembro, listopad, ноябрь",
    "dec, dez, december, dezember, décembre, diciembre, dicembre, dezembro, grudzień, декабрь",
)
_OLD = """old, older, oldmail, past, previous, last, backup, bak, alt, alte, altes, ältere, ablage, ancien,
    anciens, vieux, antiguo, antiguos, viejos, vecchi, vecchia, vecchie, antigo, antigos, antigas, oud,
    oude, gamla, gammal, gamle, vanhat, stare, stara, старые, старая, старое"""
_FILLER = """mail, mails, email, emails, e, message, messages, item, items, post, folder, stuff, all, my,
    year, years, quarter, week, month, fy, before, until, up, to, pre, from, since, and, of, earlier,
    early, late, spring, summer, autumn, fall, winter, nachrichten, jahr, quartal, kw, vor, bis, ab, aus,
    und, courrier, courriels, année, avant, de, correo, correos, mensajes, año, antes, hasta, posta,
    messaggi, anno, mensagens, ano, trimestre, berichten, jaar, tot, år, rok, poczta, почта, письма, год,
    г, до, за, メール, 邮件, 郵件, 메일, 度, received, saved, read, done, processed, imported, mbox,
    history, erledigt, gelesen, historique, histórico, archivos, arquivos, archivi, z, zz"""
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


@lru_cache(maxsize=4096)
def bare_words(name: str) -> str:
    """Its words, without case, accents and decoration.

    >>> bare_words("Junk_E-mail"), bare_words("* Entwürfe")
    ('junk e mail', 'entwurfe')
    """
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name).casefold())
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", plain)))


def name_set(names: str) -> frozenset[str]:
    return frozenset(map(bare_words, f"{names},{names.translate(_UMLAUTS)}".split(",")))


ROLE_NAMES = {name: role for role, names in _NAMES.items() for name in name_set(names)}
MARK_WORDS = name_set(
    "starred, important, flagged, markiert, wichtig, suivis, importants, destacados, importantes"
)
MONTHS = {name: number for number, names in enumerate(_MONTHS, 1) for name in name_set(names)}
ARCHIVE_WORDS = name_set(_NAMES[Role.ARCHIVE]) | name_set(_OLD)
FILLER_WORDS = name_set(_FILLER) | name_set(_NAMES[Role.INBOX])  # They name no topic.
