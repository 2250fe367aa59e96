"""A user's file: which names are tables, and its bytes or text within the limits."""

import bz2
import gzip
import hashlib
import io
import lzma
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from sjp_audit.data import limits
from sjp_audit.errors import DataError
from sjp_audit.progress import progress

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_OF_TABLES = (*_ENCODINGS, "mac-roman")  # Excel on a Mac writes it, and no editor does.
_KEPT_WHILE_MEASURING = 2**28

JSON = (".jsonl", ".ndjson", ".json")
DELIMITED = (".csv", ".tsv", ".txt")
PARQUET = (".parquet", ".pq")
WORKBOOK = (".xlsx", ".xlsm", ".xls", ".ods")
FORMATS = JSON + DELIMITED + PARQUET + WORKBOOK


def _open_zstd(path: Path) -> Any:
    import pyarrow

    return pyarrow.input_stream(path, compression="zstd")


_UNPACKERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _open_zstd,
}
COMPRESSIONS = (*_UNPACKERS, ".zip")


def format_of(path: PurePath) -> str:
    """The suffix that is left once a compression's is taken off."""
    return (PurePath(path.stem) if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()


def is_table(path: PurePath) -> bool:
    return format_of(path) in FORMATS or path.suffix.lower() == ".zip"


def is_hidden(name: str) -> bool:
    """What operating systems, git and an open Excel window leave in a folder."""
    return name.startswith((".", "~$", "__"))


def check_size(path: Path, size: int) -> None:
    if size > limits.MAX_BYTES:
        limit = f"{limits.MAX_BYTES / 2**30:g} GiB"
        raise DataError(f"{path} holds more than the limit of {limit} once unpacked. Use a sample of its rows.")


def check_count(path: Path, count: int, limit: int, unit: str, remedy: str = "Use a sample of its rows.") -> None:
    if count > limit:
        raise DataError(f"{path} has {count:,} {unit}, and the limit is {limit:,}. {remedy}")


def unpack(path: Path) -> tuple[str, bytes]:
    """The file's format and content."""
    if not path.exists() or path.is_dir():
        raise DataError(f"There is no file {path}. Check the path.")
    if not is_table(path):
        raise DataError(f"{path} is not named like a table. Save it as .jsonl, .csv, .tsv, .parquet or .xlsx.")
    check_size(path, path.stat().st_size)
    compression = path.suffix.lower()
    if compression == ".zip":
        return _only_member(path)
    if compression in _UNPACKERS:
        return format_of(path), _unpacked(path, _UNPACKERS[compression])
    content = path.read_bytes()
    if content.startswith(b"version https://git-lfs"):
        raise DataError(f"{path} is a Git LFS pointer, not the data. Run `git lfs pull`.")
    return format_of(path), content


def decoded(path: Path, content: bytes, notes: list[str]) -> io.TextIOWrapper:
    """The one way from a user's bytes to text. Line breaks stay as they are."""
    from chardet import detect

    encodings = _OF_TABLES if is_table(path) else _ENCODINGS
    encoding = detect(content, include_encodings=encodings, max_bytes=limits.MAX_BYTES)["encoding"]
    if encoding is None:
        raise DataError(f"{path} is not plain text. Save it as UTF-8.")
    if encoding in ("Windows-1252", "MacRoman"):
        notes.append(f"{path.name} is not UTF-8 and was read as {encoding}.")
    return io.TextIOWrapper(io.BytesIO(content), encoding, newline="")


def read_text(path: Path) -> str:
    """A file that is no table."""
    try:
        with path.open("rb") as file:
            content = file.read(limits.MAX_DOCUMENT_BYTES + 1)
        if len(content) > limits.MAX_DOCUMENT_BYTES:
            limit = f"{limits.MAX_DOCUMENT_BYTES / 2**20:g} MiB"
            raise DataError(f"{path} is larger than the limit of {limit}. Check the path, or shorten the file.")
        return decoded(path, content, []).read()
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    except UnicodeError as error:
        raise DataError(f"{path} is not plain text ({error}). Save it as UTF-8.") from error


def digest_of(paths: Iterable[Path]) -> str:
    """Of the files' contents in this order, whatever their names. Stored runs hold it, so it must never change."""
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _only_member(path: Path) -> tuple[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not any(map(is_hidden, PurePosixPath(name).parts))]
        tables = [name for name in names if PurePath(name).suffix.lower() in FORMATS] or names
        if len(tables) != 1:
            raise DataError(f"{path} holds {len(tables)} files instead of one table. Unpack it and use the folder.")
        check_size(path, archive.getinfo(tables[0]).file_size)
        return format_of(PurePath(tables[0])) or format_of(path), _unpacked(path, lambda _: archive.open(tables[0]))


def _unpacked(path: Path, opened: Callable[[Path], Any]) -> bytes:
    """A large file is measured to its end before it is kept, so that refusing it takes little memory."""
    with progress(f"Unpacking {path.name}", None, "MiB") as advance:
        for most_kept in (_KEPT_WHILE_MEASURING, limits.MAX_BYTES):
            content, size = io.BytesIO(), 0
            with opened(path) as stream:
                while chunk := stream.read(2**20):
                    check_size(path, size := size + len(chunk))
                    if size <= most_kept:
                        content.write(chunk)
                    advance(1)
            if size <= most_kept:
                break
    return content.getvalue()
