"""Applying a printed tree to a row, as a reader would."""

import json
import re
from datetime import datetime

WORD = r'"(?:[^"\\]|\\.)*"|[^\s,()]+'
FEATURE = rf"(?:(month|weekday|hour)\()?({WORD})\)?"


def word(text):
    return json.loads(text) if text.startswith('"') else text


def cell(row, part, name):
    value = row[word(name)]
    if part is None or value is None:
        return value
    return value.isoweekday() if part == "weekday" else getattr(value, part)


def weighted_sum(text, row):
    total = 0.0
    for sign, weight, part, name in re.findall(rf"(-?) ?([\d.e+-]+) \* {FEATURE}", text):
        value = cell(row, part or None, name)
        if value is None:
            return None
        number = value.timestamp() if isinstance(value, datetime) else value
        total += float(sign + weight) * number
    return total


def passes(text, row):
    subject, test = re.fullmatch(
        rf"((?:{WORD}|[ ()])+?) ((?:<=|>|!?=|IN|NOT IN|IS) .*)", text
    ).groups()
    single = re.fullmatch(FEATURE, subject)
    value = cell(row, *single.groups()) if single else weighted_sum(subject, row)
    if value is None:
        return test.endswith(("OR MISSING", "IS MISSING"))
    operator, rest = re.fullmatch(r"(NOT IN|\S+) (.*?)(?: OR MISSING)?", test).groups()
    if operator == "IS":
        return rest == "NOT MISSING"
    if operator in ("<=", ">"):
        bound = datetime.fromisoformat(rest) if isinstance(value, datetime) else float(rest)
        return (value <= bound) == (operator == "<=")
    return (str(value) in map(word, re.findall(WORD, rest))) == (operator in ("=", "IN"))


def follow_tree(text, row):
    """The label at the end of the one path whose conditions the row passes."""
    depth = 0
    for line in text.partition("\n\n")[0].splitlines():
        bars, condition, label = re.fullmatch(
            rf"((?:\|   )*)IF (.*?)(?: THEN ({WORD}) \(support \d+, confidence [\d.]+\))?", line
        ).groups()
        if len(bars) == 4 * depth and passes(condition, row):
            if label is not None:
                return word(label)
            depth += 1
    raise AssertionError(f"No branch takes {row}")
