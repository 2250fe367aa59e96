"""The cells of a workbook, refused before they are unpacked if they pass a limit."""

import io
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

from sjp_audit.data import files
from sjp_audit.data.limits import MAX_SHEET_CELLS

_SHARED_TEXT_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")
_SHARED_TEXT_USE = re.compile(rb""" t=["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>(\d{1,9})""")
_CELL_WITH_CONTENT = re.compile(rb""" r=["']([A-Z]{1,3})(\d{1,9})["'][^<>/]{0,200}>""")


def sheets_in(path: Path, content: bytes) -> dict[str, Sequence[Sequence[object]]]:
    """Each sheet's rows, from its cell A1 on."""
    from python_calamine import CalamineWorkbook

    if zipfile.is_zipfile(io.BytesIO(content)):
        _check_archive(path, zipfile.ZipFile(io.BytesIO(content)))
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets: dict[str, Sequence[Sequence[object]]] = {}
    cells = 0
    for name in book.sheet_names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        last_row, last_column = sheet.end or (0, 0)
        cells += (last_row + 1) * (last_column + 1)
        _check_cells(path, cells)
        sheets[name] = sheet.to_python(skip_empty_area=False)
    return sheets


def _check_archive(path: Path, archive: zipfile.ZipFile) -> None:
    """Calamine fills a sheet's whole rectangle, copies a shared text into each cell, and aborts if memory runs out."""
    files.check_size(path, sum(part.file_size for part in archive.filelist))
    lengths: dict[bytes, int] = {}
    size = 0
    for part in sorted(archive.filelist, key=lambda part: "sharedstrings" not in part.filename.lower()):
        with archive.open(part) as stream:
            xml = stream.read(part.file_size + 1)  # Fails if the part is longer than it says.
        if "sharedstrings" in part.filename.lower():
            lengths = {b"%d" % number: len(text) for number, text in enumerate(_SHARED_TEXT_END.split(xml))}
        elif "worksheets/" in part.filename:
            size += sum(lengths.get(use[1], 0) for use in _SHARED_TEXT_USE.finditer(xml))
            files.check_size(path, size)
            _check_cells(path, _rectangle(xml))


def _rectangle(sheet: bytes) -> int:
    columns, rows = set(), 0
    for cell in _CELL_WITH_CONTENT.finditer(sheet):
        columns.add(cell[1])
        rows = max(rows, int(cell[2]))
    numbers = (sum((letter - ord("@")) * 26**at for at, letter in enumerate(reversed(name))) for name in columns)
    return rows * max(numbers, default=0)


def _check_cells(path: Path, count: int) -> None:
    files.check_count(
        path, count, MAX_SHEET_CELLS, "cells", "Delete stray cells far from the table, or save it as CSV."
    )
