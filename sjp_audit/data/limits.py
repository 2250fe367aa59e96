"""The limits on what is read, all well above real use. docs/limits.md lists them."""

MAX_BYTES = 2 * 2**30  # One table, unpacked.
MAX_DOCUMENT_BYTES = 16 * 2**20  # A file that is parsed whole: settings, or a plain list of words.
MAX_ROWS = 10_000_000  # In a text file, lines.
MAX_SHEET_CELLS = 20_000_000  # A workbook's sheets, each from A1 to its last row and column.
MAX_PARQUET_VALUES = 200_000_000  # Those in lists included.
MAX_NESTING = 100
MAX_TEXT_LENGTH = 1_000_000
MAX_JSON_IN_A_CELL = 2_000_000  # Characters.
MAX_SPANS = 10_000  # Per case, of all annotators together.
MAX_ANNOTATORS = 200  # Per case. Every pair of them is compared.
MAX_INSTANCES = 500_000  # Occluded texts per language. The largest published set has 12,769.

TOO_DEEP = f"lists or objects are nested more than {MAX_NESTING} deep, which is the limit. Flatten them."


def is_too_deep(value: object) -> bool:
    level = [value] if isinstance(value, list | dict) else []
    for _ in range(MAX_NESTING):
        if not level:
            break
        inner = (each for outer in level for each in (outer.values() if isinstance(outer, dict) else outer))
        level = [each for each in inner if isinstance(each, list | dict)]
    return bool(level)
