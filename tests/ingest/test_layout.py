"""Finding the table in delimited text."""

import pytest

from tests.ingest.reading import read, refusal, types, values, warnings

ROWS = "1.5,10,x\n2.5,30,z\n3.5,20,x\n0.5,10,z\n"
CLEAN = "a,b,y\n" + ROWS
EXPECTED = {"a": [1.5, 2.5, 3.5, 0.5], "b": [10, 30, 20, 10], "y": ["x", "z", "x", "z"]}

SAVED = {
    "byte order mark": ("\ufeff" + CLEAN, None),
    "old Mac line ends": (CLEAN.replace("\n", "\r"), None),
    "doubled returns": (CLEAN.replace("\n", "\r\r\n"), None),
    "DOS end of file": (CLEAN + "\x1a", None),
    "padded": (CLEAN.replace(",", " ,  "), None),
    "padded quotes": (CLEAN.replace(",x", ', "x" ').replace(",z", ', "z" '), None),
    "single quotes": (CLEAN.replace("x", "'x'").replace("z", "'z'"), None),
    "aligned with spaces": ("  " + CLEAN.replace(",", "   ").replace("\n", " \n  "), None),
    "pipes": (CLEAN.replace(",", "|"), None),
    "sep line": ("sep=~\n" + CLEAN.replace(",", "~"), None),
    "trailing delimiters": (CLEAN.replace("\n", ",,\n"), None),
    "trailing delimiters below the header": ("a,b,y\n" + ROWS.replace("\n", ",\n"), None),
    "one trailing delimiter": (CLEAN.replace("x\n", "x,\n", 1), None),
    "blank margin": (",,,\n," + CLEAN.replace("\n", "\n,") + ",,\n", None),
    "blank rows": ("\n" + CLEAN.replace("z\n", "z\n\n , ,\n"), None),
    "code fence": (f"```csv\n{CLEAN}```\n", None),
    "title": ("Results, by site\n\n" + CLEAN, "title_rows"),
    "title from a sheet": ("Results,,\n" + CLEAN, "title_rows"),
    "export details": ("Exported,2024-01-05\nRows,4\nBy,Ann\n\n" + CLEAN, "title_rows"),
    "comments": ("# one, two, three, four\n# five\n" + CLEAN, "title_rows"),
    "group names": ("size,,class\n" + CLEAN, "title_rows"),
    "repeated group names": ("size,size,class\n" + CLEAN, "title_rows"),
    "units": ("a,b,y\nmm,kg,\n" + ROWS, "extra_header_rows"),
    "dashes for units": ("a,b,y\n-,-,\n" + ROWS, "extra_header_rows"),
    "Markdown table": (("a,b,y\n---,---,:-:\n" + ROWS).replace(",", " | "), "extra_header_rows"),
    "header twice": (CLEAN.replace("3.5", "a,b,y\n3.5"), "repeated_header"),
    "total": (CLEAN + "Total,70,\n", "footer_rows"),
    "source note": (CLEAN + "\nSource: the 2024 survey\n", "footer_rows"),
}


@pytest.mark.parametrize(("content", "warning"), SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_is_the_clean_table(content: str, warning: str | None) -> None:
    table = read(content)
    assert values(table) == EXPECTED
    assert set(warnings(table)) - {"columns_renamed"} == {warning} - {None}


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        *((name, "Zürich") for name in ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        ("cp1250", "Łódź"),
        ("cp1251", "Москва"),
        ("cp932", "東京のさくら"),
        ("gb18030", "北京市朝阳区"),
        ("cp949", "서울"),
    ],
)
def test_one_late_word_decides_the_encoding(encoding: str, word: str) -> None:
    table = read(("city,n\n" + "Paris,1\n" * 12_000 + f"{word},2\n").encode(encoding))
    assert values(table)["city"][-1] == word
    assert ("encoding_guessed" in warnings(table)) != encoding.startswith("utf")


def test_the_encoding_option_decides_or_is_refused() -> None:
    content = "a,y\n1,Ærø\n".encode("cp850")
    assert values(read(content, encoding="cp850"))["y"] == ["Ærø"]
    assert "`encoding`" in refusal(content, encoding="utf-8").detail


@pytest.mark.parametrize("row", [3, 5_000])
def test_an_extra_cell_is_refused_with_its_line(row: int) -> None:
    error = refusal("a,b,y\n" + "1,2,x\n" * row + "3,4,z,oops\n" + "1,2,x\n")
    assert error.code == "ragged_row"
    assert f"line {row + 2}" in error.detail


def test_a_short_row_cannot_hide_behind_a_long_one() -> None:
    assert refusal(CLEAN + ROWS * 40 + "1,2\n1,2,x,oops\n").code == "ragged_row"


def test_a_short_row_is_reported_and_a_cut_file_is_refused() -> None:
    table = read(CLEAN + "7,8\n" + ROWS)
    assert values(table)["y"][4] is None
    assert "line 6" in warnings(table)["short_rows"]
    assert refusal(CLEAN + "7,8").code == "truncated_file"
    assert refusal(CLEAN + '7,8,"an open').code == "unclosed_quote"


def test_an_open_quote_swallows_no_rows() -> None:
    content = CLEAN + '7,8,"open\n' + ROWS + '9,9,say "hi"\n'
    assert "line 6" in refusal(content).detail
    assert read(content, quote="none").frame.height == 10
    assert values(read('t\ty\n"open\t1\nmore\t0\nshut"\t1\n'))["t"] == ['"open', "more", 'shut"']


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ('"a, ""b""\r\nc"', 'a, "b"\nc'),
        ('5" nail', '5" nail'),
        ('"say \\"hi\\", then"', 'say "hi", then'),
        ("C:\\temp\\", "C:\\temp\\"),
        ("'tis", "'tis"),
        ("long" * 50_000, "long" * 50_000),
    ],
    ids=["RFC 4180", "inches", "backslash", "path", "apostrophe", "long"],
)
def test_quotes_inside_a_cell(cell: str, expected: str) -> None:
    assert values(read(f"t,n\n{cell},1\nb,2\n{cell},3\n"))["t"] == [expected, "b", expected]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (ROWS, None),
        ("?,,x\n" + ROWS, None),
        ("1.5,,\n" + ROWS, None),
        ("u,x\nv,z\nu,z\nv,x\n", None),
        ("1,2,3\n4,4,1\n2,9,0\n", None),
        ("ham,see you at the gate\nspam,win a new car now\nham,it is on the way\n", None),
        ("text,spam\nsee you at the gate,ham\nwin a new car now,spam\n", ["text", "spam"]),
        ("a,b,y\nmore,<5,x\n2,2,z\n3,4,x\n4,2,z\n", ["a", "b", "y"]),
        (",a,y\nr1,<5,x\nr2,2,z\nr3,4,x\n", ["column_1", "a", "y"]),
        ("colour,y\nred,n\nblue,y\n", ["colour", "y"]),
        ("0,1,2\n4,4,1\n2,9,0\n", ["0", "1", "2"]),
        ("land,2019,2020\nPeru,3,1\nChad,4,2\n", ["land", "2019", "2020"]),
        (",a,y\n0,5,x\n1,3,z\n", ["column_1", "a", "y"]),
        (",y\n0,x\n1,z\n", ["column_1", "y"]),
        ("# a,b,y\n" + ROWS, ["# a", "b", "y"]),
        ("x^2,y\n1,a\n2,b\n", ["x^2", "y"]),
        ("x\u06a9,y\n1,a\n2,b\n", ["x\u06a9", "y"]),  # Its bytes start like zlib's too.
        ("PAR1,y\n1,a\n2,b\n", ["PAR1", "y"]),
        ("[a],[y]\n1,a\n2,b\n", ["[a]", "[y]"]),
        ("*,^a$,y\n" + ROWS, ["*", "^a$", "y"]),
        (" a ,a,,a_2\n1,2,3,4\n5,6,7,8\n", ["a", "a_3", "column_3", "a_2"]),
        ("city\nNew York\nRome\nRio de Janeiro\n", ["city"]),
    ],
)
def test_the_header_is_told_from_data(content: str, names: list[str] | None) -> None:
    table = read(content)
    assert table.frame.height == content.count("\n") - (names is not None)
    assert list(types(table)) == (names or [f"column_{n + 1}" for n in range(table.frame.width)])
    assert ("no_header" in warnings(table)) == (names is None)


def test_options_override_the_layout() -> None:
    assert read(CLEAN, header=False).frame.height == 5
    assert list(types(read(ROWS, header=True))) == ["1.5", "10", "x"]
    assert values(read("p,q,r\n1,2,3\n" + CLEAN, skip_rows=2)) == EXPECTED
    assert values(read(CLEAN.replace(",", ":"), delimiter=":")) == EXPECTED


def test_row_names_without_a_header_cell_shift_nothing() -> None:
    table = read('"a" "y"\n"r1" 1.5 "x"\n"r2" 2.5 "z"\n')
    assert values(table) == {"row_name": ["r1", "r2"], "a": [1.5, 2.5], "y": ["x", "z"]}
    assert types(table)["row_name"] == "identifier"


def test_a_class_named_total_is_data() -> None:
    assert read("kind,n,m\npartial,1,\ntotal,2,\npartial,3,4\ntotal,6,\n").frame.height == 4


def test_export_details_as_wide_as_the_table_are_left_out() -> None:
    assert values(read("Site:,North\n\nx,y\n1,a\n2,b\n")) == {"x": [1, 2], "y": ["a", "b"]}


def test_a_doubtful_reading_names_its_option() -> None:
    assert "`delimiter`" in warnings(read("a:y\n1:x\n2:z\n"))["one_column"]
    assert "`header=false`" in warnings(read("0,1,2\n4,4,1\n2,9,0\n"))["header_guessed"]
