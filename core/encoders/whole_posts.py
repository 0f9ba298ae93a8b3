"""One sentence embedding for a whole post, whichever encoder reads its windows."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice

import numpy as np

from relook.core.progress import Progress, part

SHARPNESS = 6  # how much a window's oddness counts, as a power


def embed_whole[Window](
    texts: list[str],
    cut: Callable[[list[str]], Sequence[Sequence[Window]]],
    embed: Callable[[list[Window], Progress], np.ndarray],
    truncated: Mapping[str, np.ndarray],
    chunk: int,
    progress: Progress,
) -> np.ndarray:
    """`truncated` has some texts' vectors as cut off at the limit. Those that fit keep theirs."""
    vectors = []
    for start in range(0, len(texts), chunk):
        some = texts[start : start + chunk]
        posts = dict(zip(some, cut(some), strict=True))
        found = {t: truncated[t] for t in posts if t in truncated and len(posts[t]) == 1}
        if new := {text: own for text, own in posts.items() if text not in found}:
            share = part(progress, start / len(texts), (start + len(some)) / len(texts))
            rows = iter(embed([window for own in new.values() for window in own], share))
            found |= {text: pooled(list(islice(rows, len(own)))) for text, own in new.items()}
        vectors.append(np.array([found[text] for text in some]))
    return np.concatenate(vectors)


def pooled(windows: Sequence[np.ndarray]) -> np.ndarray:
    """Half the post's gist, and half the windows that are least like it. All are unit vectors.

    The mean alone would lose one offensive sentence among many harmless ones.
    """
    if len(windows) == 1:
        return windows[0]
    rows = np.array(windows)
    gist = unit(rows.sum(axis=0))
    oddness = np.maximum(1 - rows @ gist, 1e-6)
    return unit(gist + unit((oddness / oddness.max()) ** SHARPNESS @ rows))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
