"""Opening files, archives and data frames as tables."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TypeAlias

import chardet
import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from python_calamine import CalamineError, CalamineWorkbook

from relook.core.errors import RelookError
from relook.core.importing import documents, grids, limits
from relook.core.importing.cells import as_text
from relook.core.importing.table import Table, from_frame

DELIMITED = (".csv", ".tsv", ".tab", ".txt")
JSON = (".json", ".jsonl", ".ndjson")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
ENDINGS = (*DELIMITED, *JSON, *WORKBOOKS, ".parquet", ".gz", ".zip")
# One for each script: a few accents cannot tell apart two code pages for the same script.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp1256", "cp932", "cp949", "gb18030"),
)
DAMAGE = (OSError, EOFError, RuntimeError, UnicodeDecodeError, zlib.error, zipfile.BadZipFile)


@dataclass(frozen=True)
class File:
    name: str
    content: bytes


Source: TypeAlias = str | Path | File | pd.DataFrame


def read_tables(source: Source, wanted: Collection[str]) -> list[Table]:
    """`wanted` holds the keys of likely column names, by which a header is told from a title."""
    if isinstance(source, pd.DataFrame):
        return [from_frame("The data frame", source)]
    if not isinstance(source, str | Path | File):
        raise RelookError(f"Cannot import a {type(source).__name__}. Pass a path or a DataFrame.")
    file = source if isinstance(source, File) else _load(Path(source))
    try:
        tables = [table for part in _Unpacker().unpack(file) for table in _parse(part, wanted)]
    except (*DAMAGE, CalamineError, pa.ArrowException) as error:
        raise RelookError(
            f"{file.name} is damaged, locked or not what its name says ({error}). Save it again."
        ) from error
    if not tables:
        raise RelookError(f"{file.name} holds no rows to import.")
    return tables


def _load(path: Path) -> File:
    try:
        limits.check_size(path.name, path.stat().st_size)
        return File(path.name, path.read_bytes())
    except OSError as error:
        raise RelookError(f"Cannot read {path}: {error.strerror}.") from error


class _Unpacker:
    """Unpacks in memory, counting all that one file has grown to."""

    def __init__(self) -> None:
        self.size = 0

    def unpack(self, file: File, depth: int = 0) -> Iterator[File]:
        ending, stream = _ending(file.name), io.BytesIO(file.content)
        if ending in (".gz", ".zip") and depth == limits.ARCHIVE_DEPTH:
            raise RelookError(f"{file.name} lies inside {depth} archives. Unpack them first.")
        if ending == ".gz":
            content = gzip.GzipFile(fileobj=stream).read(limits.FILE_BYTES - self.size + 1)
            self._grow(file, len(content))
            yield from self.unpack(File(file.name[:-3], content), depth + 1)
        elif ending == ".zip":
            archive = zipfile.ZipFile(stream)
            members = [member for member in archive.infolist() if _is_data(member.filename)]
            self._grow(file, sum(member.file_size for member in members))
            for member in sorted(members, key=lambda member: member.filename):
                # Reading no more than it declares keeps a member to its word.
                content = archive.open(member).read(member.file_size)
                yield from self.unpack(File(member.filename, content), depth + 1)
        else:
            if ending in WORKBOOKS and zipfile.is_zipfile(stream):
                self._grow(file, sum(part.file_size for part in zipfile.ZipFile(stream).infolist()))
            yield file

    def _grow(self, file: File, size: int) -> None:
        self.size += size
        limits.check_size(file.name, self.size, "unpacks to")


def _parse(file: File, wanted: Collection[str]) -> list[Table]:
    ending = _ending(file.name)
    if ending in DELIMITED:
        tables = [grids.from_delimited(file.name, _decode(file), wanted)]
    elif ending in JSON:
        tables = [documents.from_json(file.name, _decode(file))]
    elif ending in WORKBOOKS:
        tables = list(_sheets(file, wanted))
    elif ending == ".parquet":
        tables = [_parquet(file)]
    else:
        raise RelookError(f"Cannot read {file.name}. Its name must end in {', '.join(ENDINGS)}.")
    return [table for table in tables if len(table.cells)]


def _decode(file: File) -> str:
    found = chardet.detect(
        file.content, max_bytes=len(file.content) + 1, include_encodings=ENCODINGS
    )
    return file.content.decode(found["encoding"] or "utf-8")


def _sheets(file: File, wanted: Collection[str]) -> Iterator[Table]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
    for name in book.sheet_names:
        has_merges = _ending(file.name) != ".ods"
        page = book.get_sheet_by_name(name, load_merged_cells=has_merges)
        grid = page.to_python(skip_empty_area=False)
        # A post merged down over its votes' rows belongs to each of them.
        for (top, left), (bottom, _) in page.merged_cell_ranges if has_merges else ():
            for row in grid[top + 1 : bottom + 1]:
                row[left : left + 1] = grid[top][left : left + 1]
        rows = {number: list(map(as_text, row)) for number, row in enumerate(grid, 1)}
        sheet = name if len(book.sheet_names) > 1 else ""
        yield grids.from_rows(Table(file.name, pd.DataFrame(), "row", sheet), rows, wanted)


def _parquet(file: File) -> Table:
    source = parquet.ParquetFile(io.BytesIO(file.content))
    if source.metadata.num_rows > limits.ROWS:
        raise RelookError(f"{file.name} has more than {limits.ROWS:,} rows. Import it in parts.")
    batches, size = [], 0
    for batch in source.iter_batches(batch_size=4096):
        limits.check_size(file.name, size := size + batch.nbytes, "unpacks to")
        batches.append(batch)
    whole = pa.Table.from_batches(batches, source.schema_arrow)
    # Floats would round a long id in a column that has gaps.
    return from_frame(file.name, whole.to_pandas(integer_object_nulls=True))


def _ending(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _is_data(name: str) -> bool:
    path = PurePosixPath(name)
    hidden = any(part.startswith((".", "__MACOSX", "~$")) for part in path.parts)
    return (
        _ending(name) in ENDINGS and not hidden and path.stem.lower() not in ("readme", "license")
    )
