import bz2
import csv
import gzip
import io
import json
import lzma
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from sjp_audit.data import limits
from sjp_audit.data.tables import read_table, snake_case
from sjp_audit.errors import DataError

HEADER = ["Text", "Legal Area", "label"]
ROWS = [['Zürich; "œuvre", l’été\nsuite', "civil law", "a"], ["Genève " * 30_000, "penal law", "b"]]
EXPECTED = [dict(zip(["text", "legal_area", "label"], row, strict=True)) for row in ROWS]


def delimited(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def parquet(records):
    content = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), content)
    return content.getvalue()


def read(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(folder / name, expect=["text", "label"])


RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
SAVED = {
    "plain.csv": delimited(lineterminator="\n"),
    "semicolons.CSV": delimited(delimiter=";"),
    "tabs.txt": delimited(delimiter="\t").encode("utf-16"),
    "marked.csv": delimited().encode("utf-8-sig"),
    "windows.csv": delimited(delimiter=";").encode("cp1252"),
    "titled.csv": "sep=;\nCases, by year, with text\n\n"
    + delimited([HEADER, ROWS[0], [""] * 3, ROWS[1]], delimiter=";"),
    "joined.csv": delimited([HEADER, ROWS[0]]) + "\ufeff" + delimited([HEADER, ROWS[1]]),
    "plain.jsonl": LINES,
    "powershell.jsonl": LINES.replace("\n", "\r\n\r\n").encode("utf-16"),
    "list.json": json.dumps(RECORDS, indent=2),
    "plain.parquet": parquet(RECORDS),
    "packed.jsonl.gz": gzip.compress(LINES.encode()),
    "packed.jsonl.xz": lzma.compress(LINES.encode()),
    "packed.csv.bz2": bz2.compress(delimited().encode(), 1),
    "packed.jsonl.zst": pyarrow.compress(LINES.encode(), "zstd", asbytes=True),
    "finder.zip": zipped({"__MACOSX/._cases.csv": "x", "README.md": "x", "cases.csv": delimited()}),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_cells(tmp_path, name):
    table = read(tmp_path, name, SAVED[name])
    assert table.columns == ("text", "legal_area", "label")
    assert [row.cells for row in table.rows] == EXPECTED


def test_rows_have_their_spreadsheet_numbers_and_what_is_skipped_is_noted(tmp_path):
    table = read(tmp_path, "titled.csv", SAVED["titled.csv"])
    assert [row.number for row in table.rows] == [5, 7]
    assert "above the header in row 4" in table.notes[0]
    assert "Row 3" in read(tmp_path, "joined.csv", SAVED["joined.csv"]).notes[0]
    assert "Windows-1252" in read(tmp_path, "windows.csv", SAVED["windows.csv"]).notes[0]


def test_a_workbook_is_read_from_the_sheet_with_the_header(tmp_path):
    cases = [[], [None, "Title"], [None, *HEADER], [], [None, *ROWS[0]]]
    table = read(tmp_path, "book.xlsx", workbook(About=[["Made by us"]], Cases=cases))
    assert [(row.number, row.cells) for row in table.rows] == [(5, EXPECTED[0])]
    assert "Only the sheet Cases" in table.notes[0]


def test_commas_in_a_single_column_are_text(tmp_path):
    assert read(tmp_path, "one.csv", "text\nCour, chambre\n").rows[0].cells == {"text": "Cour, chambre"}


BAD = {
    "long.csv": ("text,label\na,0\nb, c,1\n", "row 3: there are 3 cells"),
    "short.csv": ("text,label\na\n", "row 2: there are 1 cells"),
    "open.csv": ('text,label\na,0\n"b,1\nc,0\n', "row 3: a quote is not closed"),
    "reopened.csv": ('text,label\n"a,0\n"b",1\n', "row 2: a quote is not closed"),
    "swallowed.tsv": ('text\tlabel\n"a\t0\nb"\t1\n', "row 2: a quote that opens here"),
    "sorted.csv": ("a,0\ntext,label\nz,1\n", "row 1: this looks like a row of the table, but the header is in row 2"),
    "twice.csv": ("text,Text,label\na,b,0\n", "two columns are named text"),
    "headless.csv": ("a,0\nb,1\n", "no header .* It starts with: a"),
    "empty.jsonl": ("", "It is empty"),
    "cut.jsonl": ('{"text": "a"}\n\n{"text": "b', "row 3: this is not JSON"),
    "scalar.jsonl": ('{"text": "a"}\n7\n', "row 2: this is not an object"),
    "deep.jsonl": ('{"text":' + "[" * 100_000, "row 1: .*nested more than 100 deep"),
    "binary.csv": (bytes(range(256)), "Save it as UTF-8"),
    "pointer.parquet": ("version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    "two.zip": (zipped({"a.csv": "text\na", "b.csv": "text\nb"}), "holds 2 files"),
    "two.xlsx": (workbook(A=[HEADER], B=[HEADER]), "sheets A and B"),
    "cut.xlsx": (workbook(A=[HEADER, ["x" * 32_767, "", "a"]]), "row 2: a cell was cut"),
    "cases.docx": ("text", "not named like a table"),
    **{
        f"half-{name}": (SAVED[name][: len(SAVED[name]) // 2], "cannot be read")
        for name in SAVED
        if name.startswith(("packed", "finder", "plain.parquet"))
    },
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, name):
    content, cause = BAD[name]
    with pytest.raises(DataError, match=f"{name}.*{cause}"):
        read(tmp_path, name, content)


@pytest.mark.parametrize("name", ["plain.jsonl", "packed.jsonl.xz", "finder.zip", "plain.parquet"])
def test_the_unpacked_size_is_limited(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    with pytest.raises(DataError, match="once unpacked"):
        read(tmp_path, name, SAVED[name])


def test_header_spellings():
    assert set(map(snake_case, ["Legal Area", " legal-area ", "legalArea", "LEGAL_AREA"])) == {"legal_area"}


@example(["ale≥"], ",", "utf-8")
@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\t\0")).map("x{}".format), min_size=1),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_text_survives_a_delimited_file(tmp_path_factory, texts, delimiter, encoding):
    content = delimited([["text", "label"], *([text, "0"] for text in texts)], delimiter=delimiter).encode(encoding)
    assert [row.cells["text"] for row in read(tmp_path_factory.getbasetemp(), "any.csv", content).rows] == texts


def test_a_text_file_loads_no_heavy_reader(tmp_path):
    (tmp_path / "test.csv").write_text("text,label\na,0\n")
    program = (
        "import sys; from sjp_audit.data.dataset import read_dataset; read_dataset(sys.argv[1]);"
        "assert not {'pyarrow', 'python_calamine', 'huggingface_hub', 'numpy', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path], check=True)
