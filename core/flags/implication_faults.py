"""Faults that an implication can have however well it matches its post.

Each rule takes a frame of post, label, text and target, and gives a reason by row, or "".
"""

import numpy as np
import pandas as pd

from relook.core.dataset.words import words_of
from relook.core.flags.implication_fit import regress
from relook.core.signals.folds import Examples

PLACEHOLDERS = {
    "",
    "n a",
    "na",
    "nan",
    "no",
    "none",
    "nothing",
    "null",
    "unknown",
    "not sure",
    "idk",
}
REPEATED = 0.7  # the share of the two texts' words that both have
STEM = 3  # letters, which join a group's singular, plural and adjective
MOST_GROUPS = 30


def says_nothing(pairs: pd.DataFrame) -> list[str]:
    def reason(text: str, target: str) -> str:
        words = words_of(text)
        if " ".join(words) in PLACEHOLDERS:
            return "It says nothing."
        lone = len(words) == 1 and not target
        return "It makes no claim about anyone." if lone or words == words_of(target) else ""

    return list(map(reason, pairs.text, pairs.target, strict=True))


def repeats_the_post(pairs: pd.DataFrame) -> list[str]:
    def reason(post: str, text: str) -> str:
        said, implied = set(words_of(post)), set(words_of(text))
        repeats = len(said & implied) > REPEATED * len(said | implied)
        return "It merely repeats the post." if repeats else ""

    return list(map(reason, pairs.post, pairs.text, strict=True))


def on_a_harmless_post(pairs: pd.DataFrame, shares: pd.Series) -> list[str]:
    """`shares` is, by label, the share of posts with an implication. It shows which is harmless."""
    rare = shares[(shares <= shares.max() / 5) & (shares.max() >= 0.2)]
    reasons = {
        label: f"The post is labelled “{label}”. Only {max(share, 0.01):.0%} of such posts have an "
        f"implication, against {shares.max():.0%} of “{shares.idxmax()}”, so the label or the "
        "implication may be wrong."
        for label, share in rare.items()
    }
    return [reasons.get(label, "") for label in pairs.label]


def names_the_wrong_group(pairs: pd.DataFrame, examples: Examples, posts: np.ndarray) -> list[str]:
    """A group is a word that many targets, or else implications, start with, and posts foretell."""
    names = pairs.target.mask(pairs.target == "", pairs.text)
    firsts = pd.Series([word for name in names for word in words_of(name)[:1]], dtype="str")
    common = firsts.str[:STEM].value_counts().head(MOST_GROUPS).loc[lambda n: n >= 10].index
    if len(common) < 2:
        return [""] * len(pairs)

    def named(texts: pd.Series) -> np.ndarray:
        stems = ({word[:STEM] for word in words_of(text)} for text in texts)
        return np.array([[stem in own for stem in common] for own in stems])

    in_text, in_target = named(pairs.text), named(pairs.target)
    # Inside words too, for the sake of hashtags.
    in_post = np.column_stack([pairs.post.str.lower().str.contains(s, regex=False) for s in common])
    chances = regress(examples, posts, (in_text | in_target).astype(np.float32))
    typical = (chances * (in_text | in_target)).sum(axis=0) / (in_text | in_target).sum(axis=0)
    is_group = typical >= 0.3
    own = np.where((in_text & is_group).any(axis=1, keepdims=True), in_text, in_target) & is_group
    unfounded = own.any(axis=1) & ~(own & (in_post | (chances >= typical / 4))).any(axis=1)
    better = np.where(is_group & in_post & ~own, chances, 0)
    spelled = firsts.groupby(firsts.str[:STEM]).agg(lambda words: words.mode()[0])[common].tolist()
    return [
        f"It may name the wrong group: it says “{spelled[said]}”, and the post is about "
        f"“{spelled[meant]}”."
        if wrong
        else ""
        for wrong, said, meant in zip(
            unfounded & (better.max(axis=1) >= 0.4),
            own.argmax(axis=1),
            better.argmax(axis=1),
            strict=True,
        )
    ]
