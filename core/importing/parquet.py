"""Parquet, read a part at a time so that a small file cannot unpack past the limit."""

import io

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from relook.core.errors import RelookError
from relook.core.importing import limits
from relook.core.importing.table import Hints, Table, from_frame


def read(name: str, content: bytes, hints: Hints) -> list[Table]:
    source = ParquetFile(io.BytesIO(content))
    if source.metadata.num_rows > limits.ROWS:
        raise RelookError(
            f"{name} has more than {limits.ROWS:,} rows, which is the limit. Import it in parts."
        )
    parts, size = [], 0
    for part in source.iter_batches(batch_size=4096):
        limits.check_size(name, size := size + part.nbytes, "unpacks to")
        parts.append(part)
    whole = pa.Table.from_batches(parts, source.schema_arrow)
    # Floats would round a long id in a column that has gaps.
    return [from_frame(name, whole.to_pandas(integer_object_nulls=True))]
