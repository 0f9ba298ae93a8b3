"""Opening files, archives and data frames as tables."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from relook.core.errors import RelookError
from relook.core.importing import documents, grids, limits, parquet, workbooks
from relook.core.importing.table import Hints, Table, from_frame

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
# Each takes a file's name and content, and what is known of it.
READERS: dict[str, Callable[[str, bytes, Hints], Iterable[Table]]] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt"], grids.read),
    **dict.fromkeys([".json", ".jsonl", ".ndjson", ".manifest"], documents.read),
    **dict.fromkeys(WORKBOOKS, workbooks.read),
    ".parquet": parquet.read,
}
ENDINGS = (*READERS, ".gz", ".zip")
NUMBERED = re.compile(r"(\d{1,18})(\.json)?")
DAMAGE = (OSError, EOFError, RuntimeError, UnicodeDecodeError, zlib.error, zipfile.BadZipFile)


@dataclass(frozen=True)
class File:
    name: str
    content: bytes


type Source = str | Path | File | pd.DataFrame


def read_tables(source: Source, hints: Hints) -> list[Table]:
    if isinstance(source, pd.DataFrame):
        return [from_frame("The data frame", source, hints.votes)]
    if not isinstance(source, str | Path | File):
        raise RelookError(f"Cannot import a {type(source).__name__}. Pass a path or a DataFrame.")
    file = source if isinstance(source, File) else _load(Path(source))
    try:
        tables = [table for part in _Unpacker().unpack(file) for table in _parse(part, hints)]
    except (*DAMAGE, CalamineError, pa.ArrowException) as error:
        raise RelookError(
            f"{file.name} is damaged, locked or not what its name says ({error}). Save it again."
        ) from error
    if not tables:
        raise RelookError(f"{file.name} holds no rows to import.")
    return _records_joined(file.name, tables)


def _records_joined(name: str, tables: list[Table]) -> list[Table]:
    """Tools that save each record as a numbered file, as 17.json, mean them as one table."""
    numbers = [NUMBERED.fullmatch(PurePosixPath(table.name).name) for table in tables]
    if len(tables) == 1 or not all(numbers) or any(len(table.cells) > 1 for table in tables):
        return tables
    cells = pd.concat([table.cells for table in tables]).fillna("")
    limits.check_columns(name, cells.shape[1])
    cells = cells.set_axis([int(number[1]) for number in numbers if number]).sort_index()
    remarks = list(dict.fromkeys(remark for table in tables for remark in table.remarks))
    return [Table(name, cells, "file", remarks=remarks)]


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
            raise RelookError(
                f"{file.name} is an archive inside {depth} archives, and the limit is {depth} in "
                "all. Unpack them first."
            )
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


def _parse(file: File, hints: Hints) -> list[Table]:
    if not (read := READERS.get(_ending(file.name))):
        raise RelookError(f"Cannot read {file.name}. Its name must end in {', '.join(ENDINGS)}.")
    return [table for table in read(file.name, file.content, hints) if len(table.cells)]


def _ending(name: str) -> str:
    path = PurePosixPath(name)
    # Label Studio has saved its annotations under their bare numbers.
    return ".json" if NUMBERED.fullmatch(path.name) else path.suffix.lower()


def _is_data(name: str) -> bool:
    path = PurePosixPath(name)
    hidden = any(part.startswith((".", "__MACOSX", "~$")) for part in path.parts)
    return (
        _ending(name) in ENDINGS and not hidden and path.stem.lower() not in ("readme", "license")
    )
