"""Numbers as people write them: either decimal mark, thousands marks, currency and percent."""

import re
import unicodedata

from foldwise.contract.datasets import DecimalMark

OTHER_MARK: dict[DecimalMark, DecimalMark] = {".": ",", ",": "."}
EXACT_INTEGERS = 2.0**53

# Room for every digit of the largest float, with thousands marks.
_LONGEST = 500

# These patterns are in the syntax that Python and polars share.
CURRENCY = (
    r"(?:US|AU|CA|NZ|HK|[ACRS])?\$|[€£¥₹₩₽₺₪฿₫₴₦₱]|USD|EUR|GBP|CHF|zł|Kč"
    # Only before a space, since CAD1 and Rs123 are as likely to be codes.
    r"|(?:AUD|BRL|CAD|CNY|DKK|INR|JPY|MXN|NOK|PLN|SEK|ZAR|kr|Rp|Rs) "
)
EITHER_MARK = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
ZERO_PADDED = r"^0[0-9]+$"
WHOLE = r"^[-+]?(?:0|[1-9][0-9]{0,14})(?:\.0*)?$"


def _pattern(decimal: DecimalMark) -> re.Pattern[str]:
    point, group = re.escape(decimal), re.escape(OTHER_MARK[decimal])
    thousands = rf"[1-9]\d{{0,2}}(?P<group>[{group} '\u2019])\d{{3}}(?:(?P=group)\d{{3}})*"
    lakhs = rf"[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}" if decimal == "." else "(?!)"
    digits = rf"(?:(?:{thousands}|{lakhs}|\d+)(?:{point}\d*)?|{point}\d+)(?:[eE][-+]?\d+)?"
    return re.compile(
        rf"(?P<sign>[-+]?)(?:(?P<before>{CURRENCY}) *)?(?P<inner>[-+(]?)"
        rf"(?P<digits>{digits})(?P<close>\)?)(?: ?(?P<after>{CURRENCY}|%))?(?P<minus>-?)",
        re.ASCII,
    )


_PATTERNS = {mark: _pattern(mark) for mark in OTHER_MARK}
# A spreadsheet's accounting format writes zero as a dash beside the currency.
_NIL = re.compile(rf"(?P<before>{CURRENCY}) *-|- +(?P<after>{CURRENCY})")
_TO_PLAIN = {
    mark: str.maketrans(mark, ".", f"{other} '\u2019") for mark, other in OTHER_MARK.items()
}


def split_number(text: str, decimal: DecimalMark) -> tuple[float, str] | None:
    """The number in trimmed `text` and its currency or percent sign; None if it is not one."""
    if len(text) > _LONGEST:
        return None
    if not text.isascii():
        # Full-width digits and no-break spaces become plain, but 10² must not become 102.
        if any(unicodedata.category(character) == "No" for character in text):
            return None
        text = unicodedata.normalize("NFKC", text).replace("\u2212", "-")
    in_brackets = text[:1] == "(" and text[-1:] == ")"
    match = _PATTERNS[decimal].fullmatch(text[1:-1] if in_brackets else text)
    if match is None and (nil := _NIL.fullmatch(text)):
        return 0.0, nil["before"] or nil["after"]
    if match is None or (match["inner"] == "(") != bool(match["close"]):
        return None
    signs = match["sign"] + match["inner"] + match["minus"] + "(" * in_brackets
    if len(signs) > 1 or (match["before"] and match["after"]):
        return None
    if match["minus"] and decimal not in text:  # "60-" is a range; "60.00-" is from a ledger.
        return None
    value = float(match["digits"].translate(_TO_PLAIN[decimal]))
    return -value if signs not in ("", "+") else value, match["before"] or match["after"] or ""


def parse_number(text: str, decimal: DecimalMark) -> float | None:
    """The number in trimmed `text`, or None. `12%` is 12, and `(5.00)` is -5."""
    found = split_number(text, decimal)
    return None if found is None else found[0]


def spell_number(value: float) -> str:
    """The shortest spelling that reads back as `value`; a whole number has no point."""
    return str(int(value)) if value.is_integer() and abs(value) < 1e21 else repr(value)
