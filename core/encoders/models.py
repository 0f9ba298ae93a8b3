"""Pretrained models: which ones are the defaults, and finding them on the hub or on disk."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub.errors import GatedRepoError, HfHubHTTPError

from relook.core.encoders.memory import memory_explained
from relook.core.errors import Cure, RelookError, full_disk_explained

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
QUICK_ENCODER = "Xenova/all-MiniLM-L6-v2"  # the same, for ONNX Runtime
LARGE_ENCODER = "sentence-transformers/all-mpnet-base-v2"
BASE_ENCODER = "google-bert/bert-base-uncased"
SMALL_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BASE_MULTILINGUAL = "google-bert/bert-base-multilingual-cased"
TOXICITY_ENCODER = "unitary/toxic-bert"
POOLINGS = ("mean", "cls", "pooler")
MAX_TOKENS = 256  # that a sentence encoder reads in one piece
WEIGHTS = ("model.safetensors", "model.safetensors.index.json")


@dataclass(frozen=True)
class Pretrained:
    name: str
    revision: str  # a hub commit, or the time when a folder last changed
    pooling: str = ""  # of its sentence embeddings, where the model's own files do not say

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}" + (self.pooling and f":{self.pooling}")

    def load[Loaded](self, loader: Callable[..., Loaded], *files: str, **options: Any) -> Loaded:
        """Without the network if the weights are here, and these `files` or word of their absence.

        The libraries would otherwise ask the hub about every optional file, and retry for long.
        """
        on_hub = not Path(self.name).is_dir()
        pinned = on_hub and any(isinstance(self._cached(file), str) for file in WEIGHTS)
        # For pickled weights, such as SimCSE's, `main` finds the hub's safe copy.
        options |= {"revision": self.revision if pinned else "main", "trust_remote_code": False}
        with loading(self):
            if pinned and all(map(self._cached, files)):
                with suppress(OSError):  # an earlier download may have stopped halfway
                    return loader(self.name, local_files_only=True, **options)
            loaded = loader(self.name, **options)
        for file in files:
            if on_hub and not self._cached(file):
                # A model that has loaded is of use even if this fails.
                with suppress(Exception):
                    self._note_if_absent(file)
        return loaded

    def file(self, name: str) -> Path:
        """Downloaded if need be."""
        if Path(self.name).is_dir():
            return Path(self.name, name)
        return Path(hub.hf_hub_download(self.name, name, revision=self.revision))

    def _cached(self, file: str) -> Any:
        """Its path, a mark that the hub has no such file, or None."""
        return hub.try_to_load_from_cache(self.name, file, revision=self.revision)

    def _note_if_absent(self, file: str) -> None:
        """The hub's client does this itself, but not through a mirror."""
        try:
            hub.get_hf_file_metadata(hub.hf_hub_url(self.name, file, revision=self.revision))
        except HfHubHTTPError as error:
            if error.response.status_code == HTTPStatus.NOT_FOUND:
                marks = Path(self._cached("config.json")).parents[2] / ".no_exist" / self.revision
                marks.mkdir(parents=True, exist_ok=True)
                (marks / file).touch()


@contextmanager
def loading(model: Pretrained) -> Iterator[None]:
    try:
        with full_disk_explained(), memory_explained():
            yield
    except RelookError:
        raise
    except Exception as error:  # each library has its own for a missing or damaged file
        if _is_gated(model):
            raise _gated(model.name) from error
        cause = str(error).strip().partition("\n")[0]
        raise RelookError(
            f"Cannot load the model {model.name!r}. It needs safetensors weights, no code of "
            f"its own, and a connection until it is downloaded. The cause: {cause}"
        ) from error


def _is_gated(model: Pretrained) -> bool:
    """The hub has to be asked, since transformers reports gated weights as missing."""
    with suppress(Exception):
        try:
            if not Path(model.name).is_absolute():
                hub.get_hf_file_metadata(hub.hf_hub_url(model.name, WEIGHTS[0]))
        except GatedRepoError:
            return True
    return False


def _gated(name: str) -> RelookError:
    return RelookError(
        f"The model {name!r} is gated. Ask for access on its page at Hugging Face, and then sign "
        "in on this machine with `hf auth login`, or set HF_TOKEN."
    )


def split_pooling(name: str) -> tuple[str, str]:
    """MODEL:cls and the like, as the model and the pooling."""
    model, _, pooling = name.rpartition(":")
    return (model, pooling) if model and pooling in POOLINGS else (name, "")


def portable(name: object) -> str:
    """A folder's name as an absolute path. Any other name is looked for on the hub alone."""
    model, pooling = split_pooling(str(name))
    if model.strip() and Path(model).is_dir():
        model = str(Path(model).resolve())
    return model + (pooling and f":{pooling}")


def hub_name(name: str) -> str:
    """For what a dashboard's visitor types, which must never be read as a path."""
    if not re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", split_pooling(name)[0]):
        raise RelookError(
            f"{name!r} is not a Hugging Face name. To use a model's folder, start the experiment "
            "from the command line."
        )
    return name


def usual_pooling(name: str) -> str:
    """SimCSE's and most of AnglE's files do not say how to pool, so their names have to."""
    words = re.findall(r"[a-z]+", Path(name).name.lower())
    if "simcse" in words:
        # Supervised SimCSE keeps the layer over the first token; unsupervised drops it.
        return "pooler" if "sup" in words else "cls"
    return "cls" if {"angle", "uae"} & set(words) else ""


def find_model(name: str) -> Pretrained:
    """Pin a hub name or a folder to one revision. A downloaded model needs no network."""
    name, pooling = split_pooling(name)
    pooling = pooling or usual_pooling(name)
    if Path(name).is_absolute():
        if not Path(name, "config.json").is_file():
            raise RelookError(
                f"Cannot find the model {name!r}, as that is no folder with a config.json. "
                "Put the model there.",
                Cure("choose another", "encoder", "MODEL"),
            )
        changed = max(file.stat().st_mtime_ns for file in Path(name).iterdir())
        return Pretrained(name, str(changed), pooling)
    repos = [name] if "/" in name else [f"sentence-transformers/{name}", name]
    for offline in (True, False):
        for repo in repos:
            try:
                config = hub.hf_hub_download(repo, "config.json", local_files_only=offline)
            except GatedRepoError as error:
                raise _gated(repo) from error
            except OSError, ValueError:
                continue
            if Path(repo).exists():
                raise RelookError(f"A folder here would be loaded in place of {repo!r}. Move it.")
            return Pretrained(repo, Path(config).parent.name, pooling)
    raise RelookError(
        f"Cannot find the model {name!r}. Its first use needs a connection to Hugging Face. "
        "Check that and the name, or give a model's folder."
    )
