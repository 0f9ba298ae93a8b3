"""What an import refuses. Each limit lies well above real annotation projects."""

from relook.core.errors import Cure, RelookError, listed

FILE_BYTES = 1_000_000_000  # for a file, and again for all that it unpacks to
ARCHIVE_DEPTH = 2
JSON_DEPTH = 32
ROWS = 20_000_000  # of a Parquet file, and of the votes that counts expand to
COLUMNS = 2_000
EMPTY_CELLS = 5_000_000  # in a sheet's empty rows and columns, short of its last ones
TEXT_LENGTH = 100_000
LABELS = 100
FEW_VALUES = 30  # in a column that is guessed to hold labels or the names of questions
LABEL_LENGTH = 200


def check_size(name: str, size: int, verb: str = "is") -> None:
    if size > FILE_BYTES:
        raise RelookError(
            f"{name} {verb} more than {FILE_BYTES / 1e6:,.0f} MB, which is the limit. "
            "Split it, and import the parts into one dataset."
        )


def check_columns(name: str, count: int) -> None:
    if count > COLUMNS:
        raise RelookError(
            f"{name} has {count:,} columns or keys, and the limit is {COLUMNS:,}. "
            "Save it with one row for each post or vote."
        )


def check_labels(labels: set[str]) -> None:
    if len(labels) > LABELS:
        raise RelookError(
            f"That would make {len(labels):,} labels, such as {listed(sorted(labels)[:3])}, and "
            f"the limit is {LABELS}.",
            Cure("Choose another column", "label", "COL"),
            Cure("sort ratings into classes, as", "map", "0.5..=high"),
        )
