"""Conversations, as files for fine-tuning a chat model hold them."""

from collections.abc import Iterator

from relook.core.importing.cells import as_list, as_text
from relook.core.importing.reshaping import Record, remarked, reshaped
from relook.core.importing.table import Table

NAMES = ("messages", "conversations", "conversation")
TURNS = r'\[\s*\{.*"(?:role|from)":'
ASSISTANTS = ("assistant", "gpt", "model")
LABEL_WORDS = 4

type Turn = tuple[str, str]  # who spoke, and what they said


def column_of(table: Table) -> str | None:
    cells = table.cells
    return next((n for n in NAMES if n in cells and cells[n].str.match(TURNS).all()), None)


def read(table: Table, column: str) -> Table:
    """Where the assistant only names a class, that is the label of the user's turn before it."""
    chats = {cell: _turns(cell) for cell in table.cells[column].unique()}
    replies = [turns[-1][1] for turns in chats.values() if _is_answered(turns)]
    is_labelled = bool(replies) and "label" not in table.cells
    is_labelled &= all(len(reply.split()) <= LABEL_WORDS for reply in replies)

    def rows(row: Record) -> Iterator[Record]:
        turns = chats[row[column]]
        if not is_labelled:
            yield row | {column: _transcript(turns)}
            return
        *earlier, (_, post), (_, label) = turns if _is_answered(turns) else [*turns, ("", "")]
        yield {"context": _transcript(earlier)} | row | {column: post, "label": label}

    how = "the user's last turn, and 'label' the reply" if is_labelled else "each conversation"
    return remarked(reshaped(table, rows), f"{column!r} holds {how}")


def _turns(cell: str) -> list[Turn]:
    turns = [
        (turn.get("role") or turn["from"], _words(turn.get("content") or turn.get("value")))
        for turn in as_list(cell) or []
    ]
    return [turn for turn in turns if turn[0] not in ("system", "developer")]


def _words(content: object) -> str:
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if part.get("text"))
    return as_text(content)


def _is_answered(turns: list[Turn]) -> bool:
    return len(turns) > 1 and turns[-1][0] in ASSISTANTS


def _transcript(turns: list[Turn]) -> str:
    return "\n".join(f"{who}: {words}" for who, words in turns)
