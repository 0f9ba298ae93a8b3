"""Changing a dataset's guideline, which `datasets.guideline` reads."""

import re

import sqlalchemy as sa

from relook.core.errors import RelookError
from relook.core.store import tables as t
from relook.core.store.datasets import Dataset

LONGEST = 10_000  # characters


class GuidelineChanged(RelookError):
    """The stored one is not the one that its editor started from."""


def change(dataset: Dataset, text: str, replacing: str) -> str:
    """Returns it as it is stored."""
    text = tidy(text)
    if len(text) > LONGEST:
        raise RelookError(
            f"A guideline can have {LONGEST:,} characters, and this one has {len(text):,}. "
            "Shorten it, since a judge is sent all of it with every post."
        )
    own = t.datasets.c.id == dataset.id
    with dataset.workspace.writing() as connection:
        stored = connection.scalar(sa.select(t.datasets.c.guideline).where(own)) or ""
        if stored not in (tidy(replacing), text):
            raise GuidelineChanged(
                f"{dataset.name!r} has a guideline other than the one that you started from, "
                "so yours was not saved."
            )
        connection.execute(t.datasets.update().where(own).values(guideline=text))
    return text


def tidy(text: str) -> str:
    if re.search(r"[\x00-\x08\x0e-\x1f\ud800-\udfff]", text):
        raise RelookError("The guideline has control characters. Give it as plain text.")
    return re.sub(r"\r\n?", "\n", text).strip()
