"""The rows of a Parquet file, refused before they are unpacked if they pass a limit."""

from collections.abc import Iterator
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
    columns = reader.read_row_group(group, columns=shared, use_threads=False).columns
    return sum(_size(array) for column in columns for array in column.chunks)


def _size(array: Any) -> int:
    if pa.types.is_dictionary(array.type):
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices), min_count=0).as_py())
    if pa.types.is_struct(array.type):
        return sum(map(_size, array.flatten()))
    return _size(array.values) if pa.types.is_nested(array.type) else int(array.nbytes)
