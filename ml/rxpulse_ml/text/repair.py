"""Repair of review text, applied before it is stored, trained on or classified."""

import html
import re
from functools import lru_cache
from string import ascii_letters
from unicodedata import normalize

MAX_TEXT_LENGTH = 20_000

EMAIL_MASK = "[email]"
PHONE_MASK = "[phone]"

# Cloudflare swaps addresses on a page for the second form.
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}|\[email\sprotected\]")
# North American numbers. Three round figures in a row, such as 250-500-1000, are doses.
_PHONE = re.compile(
    r"(?<![\w.-])(?!\d\d[05].\d\d0.\d\d[05]0)(?:\+?1[ .-]?)?"
    r"(?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-])[2-9]\d\d[ .-]\d{4}\b"
)
_PHONE_SHAPE = bytes.maketrans(b"123456789 .", b"000000000--")
# Only with the semicolon: html.unescape alone reads "nausea&not sleeping" as "nausea¬ sleeping".
_ENTITY = re.compile(r"&(?:amp;)*#?\w{1,8};")
_SURROGATE = re.compile("[\ud800-\udfff]")
_PERHAPS_MOJIBAKE = re.compile("[^\x00-\x7f\xa0‘’“”–—…]")  # a phone's punctuation alone never is
_LETTERS = frozenset(ascii_letters)
# WebMD stored a phone's punctuation with its last bytes turned into "?", and some scrapes garbled that again.
_LOST_MARK = re.compile(r"(?:â|Ã(?:[\x83ƒ?]Â)?¢)(?:Ã[\x82‚?]|Â)*\?(?:Ã[\x82‚?]|Â)*([?\x9d¦])")
_CONTRACTION = re.compile(r"(?i:[tsmd]|ve|re|ll|all|clock)\b")
_LOST_APOSTROPHE = re.compile(rf"(?i)(?<=[a-z])\ufffd(?={_CONTRACTION.pattern})")
_EXCEL_ESCAPE = re.compile(r"_x000[Dd]_(?:\r?\n|_x000[Aa]_)?|_x000[Aa]_")

_BUTTON_ENDS = ("ore", "ess", "Comment")
_OPEN_BUTTON = r"(?:(?:Read|Show|See) [Mm]ore|Show Full Comment)"
_CLOSE_BUTTON = r"(?:(?:Read|Show|See) Less|Hide Full Comment)"
# Words that a writer could end on count as a button only after an ellipsis, or with both their capitals.
_LAST_BUTTONS = re.compile(
    rf"{_OPEN_BUTTON}\s*(?:{_CLOSE_BUTTON}|(?:Read|Show|See) less)$|(?:Show|Hide) Full Comment$"
    rf"|(?:(?<=[.!?…)\n])|(?<=\s\s)|(?<=[.!?…)] ))(?:Read|Show|See) (?:More|Less)$|Read Less$"
    rf"|(?:(?<=\.\.\.)|(?<=…)) ?{_OPEN_BUTTON}$"
)
_AFTER_SHORT_FORM = re.compile(rf"(?:\.\.\.|…)?\s*{_OPEN_BUTTON}?\s*(?:Comment:\s*)?$")
_BUTTON_AT_CUT = re.compile(rf"(?:\.\.\.|…)\s*{_OPEN_BUTTON} ?")
_DOTS_AT_CUT = re.compile(r" \.\.\.(?:  |$)")
_CUT = 500  # where WebMD folds a long text


def clean_text(text: str) -> str:
    """Undo escaping and mojibake, drop page buttons and what no database holds, and mask contact details."""
    if "&" in text:
        text = _ENTITY.sub(lambda entity: _unescape(entity[0]), text)
    if not text.isascii():
        if _PERHAPS_MOJIBAKE.search(text):
            from ftfy import fix_encoding  # slow to import, and few texts need it

            text = _LOST_MARK.sub(_restore_mark, normalize("NFC", _SURROGATE.sub("", text)))
            text = _LOST_APOSTROPHE.sub("'", fix_encoding(text))
        text = text.replace("\xa0", " ")
    if "_" in text:
        text = _EXCEL_ESCAPE.sub("\n", text)
    if "\0" in text:
        text = text.replace("\0", "")
    if (text := text.strip()).endswith(_BUTTON_ENDS):
        text = _without_buttons(text)
    # The substring checks spare nearly every text a far slower regular expression.
    if "@" in text or "[" in text:
        text = _EMAIL.sub(EMAIL_MASK, text)
    if b"000-0000" in text.encode().translate(_PHONE_SHAPE):
        text = _PHONE.sub(PHONE_MASK, text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text


def printable(value: object) -> str:
    """JSON lets lone surrogates in, but none can be sent back. Offsets stay as they are."""
    return str(value).encode(errors="replace").decode()


def has_words(text: str) -> bool:
    """Whether cleaned text gives a model anything to read."""
    return text[:1] in _LETTERS or not _LETTERS.isdisjoint(without_masks(text))


def without_masks(text: str) -> str:
    """What a model may read. A mask says nothing about the drug, and sources differ in using them."""
    return text.replace(EMAIL_MASK, " ").replace(PHONE_MASK, " ") if "[" in text else text


def _restore_mark(lost: re.Match[str]) -> str:
    """Apostrophes, opening quotes and dashes all became the same signs, so their neighbours decide."""
    if lost[1] != "?":
        return "…" if lost[1] == "¦" else '"'
    before, after = lost.string[lost.start() - 1 : lost.start()], lost.string[lost.end() : lost.end() + 6]
    if before.isalnum() and (_CONTRACTION.match(after) or (before == "s" and not after[:1].isalnum())):
        return "'"
    return '"' if not before.strip() and after[:1].isalnum() else "–"


def _without_buttons(text: str) -> str:
    """A scraper takes a folded text along with its buttons, its short form and the dots at the fold."""
    if not (buttons := _LAST_BUTTONS.search(text, max(0, len(text) - 200))):
        return text
    text = text[: buttons.start()].rstrip()
    if not buttons[0].endswith(("ess", "Hide Full Comment")):
        return text  # never unfolded, so its dots rightly say that more followed
    text = text.removeprefix("Comment:").lstrip()
    if (again := text.find(text[:20], 20)) > 0:
        ending = _AFTER_SHORT_FORM.search(text, max(0, again - 200), again)
        if ending and text.startswith(text[: ending.start()].rstrip(), again):
            return text[again:]
    if cut := _BUTTON_AT_CUT.search(text):
        return text[: cut.start()] + text[cut.end() :]
    # Repaired escapes have moved the fold a little.
    dots = _DOTS_AT_CUT.finditer(text, _CUT - 100, 2 * _CUT)
    if cut := min(dots, key=lambda found: abs(found.start() - _CUT), default=None):
        return (text[: cut.start()] + text[cut.end() :]).rstrip()
    return text


@lru_cache(maxsize=256)
def _unescape(written: str) -> str:
    entity = re.sub("^&(?:amp;)+(?=.)", "&", written)
    plain = html.unescape(entity)
    return plain if len(plain) <= 2 else entity
