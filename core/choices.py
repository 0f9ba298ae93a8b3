"""The names that users choose among. Free of heavy imports, so that `--help` is quick."""

from enum import StrEnum

from relook.core.errors import RelookError, listed


class Action(StrEnum):
    KEEP = "keep"
    RELABEL = "relabel"
    CONTEST = "contest"
    SEND = "send"
    CLEAR = "clear"  # the question does not apply to the post
    ALLOW = "allow"  # answers that seldom go together
    REWRITE = "rewrite"
    DROP = "drop"
    ACCEPT = "accept"  # a leak between splits
    SKIP = "skip"
    UNDO = "undo"


class Concern(StrEnum):
    """What a decision is about. It settles nothing else."""

    LABEL = "label"
    IMPLICATION = "implication"
    LEAK = "leak"
    PATTERN = "pattern"  # how the answers to different questions go together


# Each is the name of a file in core/flags. Pages show them in this order.
QUEUES = ["errors", "disagreement", "implications", "duplicates"]
CONTRADICTIONS = "contradictions"  # which needs several questions, and no run

# Unless the user says otherwise: posts, requests at once, and seconds for each request.
JUDGE_BUDGET, JUDGE_PARALLEL, JUDGE_TIMEOUT = 500, 4, 120


class Depth(StrEnum):
    QUICK = "quick"
    FULL = "full"


class Method(StrEnum):
    CE = "ce"
    AUGCON = "augcon"
    IMPCON = "impcon"
    SHAREDCON = "sharedcon"
    INFONCE = "infonce"


DIRECT = "direct"  # in experiments: a classifier of whether a post's votes split


class RecipeName(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


class Anchor(StrEnum):
    CENTROID = "centroid"
    NEAREST_3 = "cp-3"
    NEAREST_5 = "cp-5"
    RANDOM = "random"


class Task(StrEnum):
    """What a trial is scored on: labels, or one of three forecasts of disagreement."""

    LABELS = "labels"
    DIRECT = "direct"
    DOMAIN_SPECIFIC = "domain-specific"
    GENERAL = "general"


class Results(StrEnum):
    SCORES = "scores"
    CLASSES = "classes"
    MATRIX = "matrix"
    CONFUSION = "confusion"
    LOSSES = "losses"
    TRIALS = "trials"


class QuestionKind(StrEnum):
    CHOICE = "choice"
    SEVERAL = "several"  # any number of options, or none
    ORDERED = "ordered"


class Namesakes(StrEnum):
    """Whether a round's annotators are the people whose names are like theirs."""

    SAME = "same"
    DIFFERENT = "different"


class SeveralLabels(StrEnum):
    SKIP = "skip"
    FIRST = "first"
    COMBINE = "combine"
    KEEP = "keep"  # which makes a question with several answers


class UnnamedVotes(StrEnum):
    """What votes without an annotator do to those that a post already has."""

    ADD = "add"
    REPLACE = "replace"


class Export(StrEnum):
    DATASET = "dataset"
    RELABEL = "relabel"
    VOTES = "votes"
    DECISIONS = "decisions"


class Format(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"
    PARQUET = "parquet"
    XLSX = "xlsx"


class Tool(StrEnum):
    """What a round is sent to."""

    CSV = "csv"
    XLSX = "xlsx"
    JSONL = "jsonl"
    LABEL_STUDIO = "label-studio"
    ARGILLA = "argilla"
    DOCCANO = "doccano"
    PRODIGY = "prodigy"
    MTURK = "mturk"


class BatchKind(StrEnum):
    IMPORT = "import"
    ANSWERS = "answers"
    OPINION = "opinion"


class Role(StrEnum):
    LEAD = "lead"
    REVIEWER = "reviewer"  # browses and decides
    ANNOTATOR = "annotator"  # answers the rounds whose link they have


def choose[Choice: StrEnum](options: type[Choice], value: str) -> Choice:
    if value not in list(options):
        raise RelookError(f"{value!r} is not one of {listed(options)}.")
    return options(value)
