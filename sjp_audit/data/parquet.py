"""The rows of a Parquet file, refused before they are unpacked if they pass a limit."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sjp_audit.data import files
from sjp_audit.data.limits import MAX_PARQUET_VALUES, MAX_ROWS


def records(path: Path, content: bytes) -> Iterator[object]:
    file = pq.ParquetFile(pa.BufferReader(content))
    groups = [file.metadata.row_group(number) for number in range(file.num_row_groups)]
    chunks = [[group.column(number) for number in range(group.num_columns)] for group in groups]
    files.check_count(path, file.metadata.num_rows, MAX_ROWS, "rows")
    files.check_count(path, sum(chunk.num_values for own in chunks for chunk in own), MAX_PARQUET_VALUES, "values")
    files.check_size(path, sum(chunk.total_uncompressed_size for own in chunks for chunk in own))
    files.check_size(path, sum(_size_of_shared_texts(content, file, *each) for each in enumerate(chunks)))
    size = 0
    for batch in file.iter_batches(batch_size=256):
        size += batch.nbytes
        files.check_size(path, size)
        yield from batch.to_pylist()


def _size_of_shared_texts(content: bytes, file: Any, group: int, chunks: list[Any]) -> int:
    """The stated size counts a text once, however many rows hold it."""
    shared = [
        chunk.path_in_schema
        for chunk in chunks
        if chunk.physical_type == "BYTE_ARRAY"
        and chunk.has_dictionary_page
        and not any(name.startswith("DELTA") for name in chunk.encodings)  # Arrow reads these into no dictionary.
    ]
    reader = pq.ParquetFile(pa.BufferReader(content), metadata=file.metadata, read_dictionary=shared)
    size = 0
    for column in shared:
        known = 0
        for batch in reader.iter_batches(batch_size=2048, row_groups=[group], columns=[column], use_threads=False):
            found = list(_dictionaries_in(batch.columns))
            lengths = (pc.binary_length(texts.dictionary).take(texts.indices) for texts in found)
            size += sum(pc.sum(each, min_count=0).as_py() for each in lengths)
            entries = sum(len(texts.dictionary) for texts in found)
            if 0 < known < entries:
                break  # The writer's dictionary was full here, so the stated size counts each further text.
            known = entries
    return size


def _dictionaries_in(arrays: Iterable[Any]) -> Iterator[Any]:
    for array in arrays:
        if pa.types.is_dictionary(array.type):
            yield array
        elif pa.types.is_nested(array.type):
            yield from _dictionaries_in(array.flatten() if pa.types.is_struct(array.type) else [array.values])
