"""The cells of a workbook, refused before they are unpacked if they pass a limit."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path

from sjp_audit.data import files


def sheets_in(path: Path, content: bytes) -> dict[str, Sequence[Sequence[object]]]:
    """Each sheet's rows, from its cell A1 on."""
    from python_calamine import CalamineWorkbook

    if zipfile.is_zipfile(io.BytesIO(content)):
        files.check_size(path, sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).filelist))
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets: dict[str, Sequence[Sequence[object]]] = {}
    cells = 0
    for name in book.sheet_names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        last_row, last_column = sheet.end or (0, 0)
        cells += (last_row + 1) * (last_column + 1)
        files.check_grid(path, last_row + 1, cells)
        sheets[name] = sheet.to_python(skip_empty_area=False)
    return sheets
