"""Parquet, read a part at a time so that a small file cannot unpack past the limit."""

import io
import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from relook.core.errors import RelookError, listed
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
    frame = whole.to_pandas(integer_object_nulls=True, maps_as_pydicts="lossy")
    classes = dict(_classes(whole.schema))
    for column, feature in classes.items():
        values = [_named(value, feature) for value in whole[column].to_pylist()]
        frame[column] = pd.Series(values, frame.index, object)
    remarks = [f"the classes in {listed(classes)} have their Hugging Face names"] if classes else []
    return [replace(from_frame(name, frame, hints.votes), remarks=remarks)]


def _classes(schema: pa.Schema) -> Iterator[tuple[str, Any]]:
    """Hugging Face's `datasets` stores a class as its number, and the names in the schema."""
    about = json.loads((schema.metadata or {}).get(b"huggingface", b"{}"))
    for column, feature in about.get("info", {}).get("features", {}).items():
        if column in schema.names and '"ClassLabel"' in json.dumps(feature):
            yield column, feature


def _named(value: Any, feature: Any) -> Any:
    if isinstance(feature, list):
        feature = {"_type": "List", "feature": feature[0]}
    if feature.get("_type") == "ClassLabel" and isinstance(value, int):
        # -1 stands for no label.
        return dict(enumerate(feature["names"])).get(value, value) if value >= 0 else None
    inner = feature.get("feature", feature) if "_type" in feature else feature
    if isinstance(value, list):
        return [_named(one, inner) for one in value]
    if isinstance(value, dict):
        return {field: _named(one, inner.get(field, {})) for field, one in value.items()}
    return value
