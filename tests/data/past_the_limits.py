"""Run as a script: writes small files that pass a limit, and prints how each is refused under a cap."""

import gzip
import json
import lzma
import resource
import sys
import zipfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from sjp_audit.data import files, limits
from sjp_audit.data.dataset import read_dataset
from sjp_audit.data.toml_file import read_toml
from sjp_audit.errors import DataError

MEMORY, SECONDS = 2**29, 30  # The memory is beyond what the imports took.
MIB = b"x" * 2**20


def lines(*rows):
    return "".join(json.dumps({"id": 1, "text": "ab", "label": 0} | row) + "\n" for row in rows).encode()


def nested(depth):
    return "[" * depth + "]" * depth


def with_spans(cell):
    return f"text;label;spans\nab;0;{cell}\n".encode()


def write_files(folder):
    span = {"start": 0, "end": 1, "label": "supports"}
    contents = {
        "size.jsonl.gz": gzip.compress(MIB) * 8192,
        "size.jsonl.xz": lzma.compress(MIB, preset=0) * 8192,
        "size.jsonl.zst": pa.compress(MIB, "zstd", asbytes=True) * 8192,
        "rows.csv.gz": gzip.compress(b"text,label\n") + gzip.compress(b"a,0\n" * 100_000) * 101,
        "text.jsonl": lines({"text": "x" * (limits.MAX_TEXT_LENGTH + 1)}),
        "spans.jsonl": lines(*({"annotator": name, "spans": [span] * (limits.MAX_SPANS // 2 + 1)} for name in "ab")),
        "annotators.jsonl": lines(*({"annotator": f"a{number}"} for number in range(limits.MAX_ANNOTATORS + 1))),
        "nested.jsonl": lines({"more": json.loads(nested(limits.MAX_NESTING))}),
        "nested.json": nested(100_000).encode(),
        "nested.csv": with_spans(nested(limits.MAX_NESTING + 1)),
        "recursive.csv": with_spans(nested(100_000)),
        "cell.csv": with_spans(f"[{'(),' * limits.MAX_JSON_IN_A_CELL}]"),
        "nested.toml": f"labels = {nested(limits.MAX_NESTING)}".encode(),
        "recursive.toml": f"labels = {nested(100_000)}".encode(),
        "dotted.toml": f"a{'.a' * 100_000} = 1".encode(),
        "size.toml": b"#" * (limits.MAX_DOCUMENT_BYTES + 1),
    }
    for name, content in contents.items():
        (folder / name).write_bytes(content)

    for name, member in (("size.zip", "cases.csv"), ("size.xlsx", "xl/sharedStrings.xml")):
        with zipfile.ZipFile(folder / name, "w") as archive:
            archive.writestr(member, "text,label")
            archive.getinfo(member).file_size = 2**33  # Stating it is enough, since no more than that is unpacked.
    book = openpyxl.Workbook()
    book.active["A1"], book.active["CR1000000"] = "text", "stray"
    book.save(folder / "cells.xlsx")
    with zipfile.ZipFile(folder / "cells.xlsx") as source, zipfile.ZipFile(folder / "shared.xlsx", "w") as archive:
        parts = {name: source.read(name) for name in source.namelist()}
        parts["xl/sharedStrings.xml"] = f"<sst><si><t>a</t></si><si><t>{'x' * 30_000}</t></si></sst>"
        rows = '<row><c t="s"><v>1</v></c></row>' * 100_000
        parts["xl/worksheets/sheet1.xml"] = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
        for name, part in parts.items():
            archive.writestr(name, part)

    repeated = pa.DictionaryArray.from_arrays([0] * 8192, ["x" * 4_000_000])
    inside = pa.ListArray.from_arrays([0, 8192], pa.StructArray.from_arrays([repeated], ["text"]))
    tables = {
        "size.parquet": {"text": repeated},
        "inner.parquet": {"text": ["a"], "spans": inside},
        "rows.parquet": {"text": pa.nulls(limits.MAX_ROWS + 1)},
    }
    for name, columns in tables.items():
        pq.write_table(pa.table(columns), folder / name, store_schema=False, dictionary_pagesize_limit=2**30)


def refusal(path):
    try:
        (read_toml if path.suffix == ".toml" else read_dataset)(path)
    except DataError as error:
        return str(error)
    return "It was read."


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    write_files(folder)
    if "--real-size" not in sys.argv:  # Unpacking 2 GiB takes a few seconds for each compression.
        limits.MAX_BYTES, files._KEPT_WHILE_MEASURING = 2**26, 2**24
    taken = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (taken + MEMORY, taken + MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    print(json.dumps({path.name: refusal(path) for path in sorted(folder.iterdir())}, indent=1))
