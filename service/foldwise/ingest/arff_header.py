"""The attributes that an ARFF file declares, and how its values are quoted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from foldwise.contract.datasets import ColumnType
from foldwise.errors import InvalidInput, quoted
from foldwise.ingest.grid import Task

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# A value ends at a comma, a tab, a closing brace or a comment.
VALUE = rf"""{QUOTED}|[^\s,'"{{}}%][^,\t{{}}%]*+"""

_NEXT_VALUE = re.compile(rf" *+({VALUE})? *+(?:,\s*+|\t\s*+,?|(?P<end>%.*|$))")
_ATTRIBUTE = re.compile(rf"@attribute\s++({QUOTED}|[^\s{{]++)\s*+(.+)", re.IGNORECASE)
_KIND = re.compile(rf"(\w++)\s*+({QUOTED}|[^%]*+).*")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_JAVA_FIELD = re.compile(r"'[^']*'|([A-Za-z])\1*|%")
_JAVA_FIELDS = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A", "''": "'", "%": "%%"}
_JAVA_LETTERS = dict(zip("yMdDHhmsSaEZXz", "YmdjHIMSfpazzZ", strict=True))


@dataclass(frozen=True)
class Attribute:
    """`omitted` is the value that a sparse row means by leaving the attribute out."""

    name: str
    type: ColumnType | None
    omitted: str | None
    date_format: str | None = None


def invalid(number: int, line: str, expected: str) -> InvalidInput:
    """The refusal of a line."""
    return InvalidInput(
        "invalid_arff", f"Line {number} ({quoted(line)}) is not {expected}. Correct it."
    )


def unquote(value: str) -> str:
    """A value without its quotes and escapes."""
    if not value.startswith(("'", '"')):
        return value.strip()
    if "\\" not in value:
        return value[1:-1]
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), value[1:-1])


def split_values(text: str) -> list[str] | None:
    """The values of a dense row or a nominal list, or None if it is malformed."""
    if not re.search(r"""['"%{}\t]""", text):
        return text.split(",")
    values, at = [], 0
    while match := _NEXT_VALUE.match(text, at):
        values.append(unquote(match[1] or ""))
        if match["end"] is not None:
            return values
        at = match.end()
    return None


def read_attributes(lines: Iterator[tuple[int, str]], task: Task) -> list[Attribute]:
    """The attributes, from numbered lines up to and including `@data`."""
    attributes: list[Attribute] = []
    for number, line in lines:
        if line.lower().startswith("@data") and attributes:
            return attributes
        if line.lower().startswith(("@relation", "@inputs", "@output")):
            continue
        match = _ATTRIBUTE.fullmatch(line)
        attribute = _attribute(unquote(match[1]), match[2]) if match else None
        if attribute is None:
            raise invalid(number, line, "a numeric, nominal, string or date @attribute")
        attributes.append(attribute)
        task.check_size(1, len(attributes))
    raise InvalidInput("invalid_arff", "The ARFF file has no @data line. It may be cut short.")


def _attribute(name: str, kind: str) -> Attribute | None:
    if kind.startswith("{"):
        values = split_values(kind[1 : kind.rfind("}")].strip()) if "}" in kind else None
        return None if values is None else Attribute(name, "categorical", values[0])
    match = _KIND.fullmatch(kind)
    keyword = match[1].lower() if match else ""
    if keyword in ("numeric", "real", "integer"):
        return Attribute(name, "numeric", "0")
    if match and keyword == "date":
        layout = _JAVA_FIELD.sub(_directive, unquote(match[2]))
        return Attribute(name, "datetime", "1970-01-01", layout or None)
    return Attribute(name, None, None) if keyword == "string" else None


def _directive(match: re.Match[str]) -> str:
    """One field of Java's SimpleDateFormat in the words of strptime."""
    field = match[0]
    if field in _JAVA_FIELDS:
        return _JAVA_FIELDS[field]
    if field[0] in _JAVA_LETTERS:
        return f"%{_JAVA_LETTERS[field[0]]}"
    return field.strip("'").replace("%", "%%")
