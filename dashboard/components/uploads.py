"""The field for files."""

import re
import uuid
from itertools import takewhile
from pathlib import PurePosixPath
from typing import NamedTuple

import streamlit as st

from relook.core.importing.files import ENDINGS, File

LONGEST_NAME = 80


class Uploads(NamedTuple):
    files: list[File]
    key: str  # which is new for each choice of files


def ask(title: str, key: str, help: str | None = None) -> Uploads:
    # A browser would go on listing files that the server lost with its session, as in a restart.
    visit = st.session_state.setdefault("visit", uuid.uuid4().hex)
    given = st.file_uploader(title, list(ENDINGS), True, f"uploads-{visit}-{key}", help)
    files = [File(one.name, one.getvalue()) for one in given]
    return Uploads(files, "-".join(one.file_id for one in given))


def suggested_name(files: list[File]) -> str:
    """The words that all their names start with, such as "posts" for posts_train and posts_test."""
    stems = [PurePosixPath(file.name.removesuffix(".gz")).stem for file in files]
    words = zip(*(re.findall(r"[-_. ]*[^-_. ]+", stem) for stem in stems), strict=False)
    shared = "".join(own[0] for own in takewhile(lambda own: len(set(own)) == 1, words))
    return (shared or stems[0])[:LONGEST_NAME]
