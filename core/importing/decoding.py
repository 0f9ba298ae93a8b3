"""Bytes to text. chardet names the encoding, and the user is asked where it may be wrong."""

import re
from dataclasses import dataclass
from itertools import zip_longest

import chardet

from relook.core.errors import Cure, RelookError, listed

WESTERN = "cp1252"
# Those that spreadsheets save in. With all that chardet knows, it misreads a few accents.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1258))),
    *("gb18030", "big5", "euc-jp", "koi8-r", "iso8859-2", "mac-roman"),
)
CLOSE = 0.97  # of the best guess's confidence
WESTERN_WEIGHT = 1.4
ACCENTED = re.compile(r"[^\x00-\x7f]")


@dataclass(frozen=True)
class Decoded:
    text: str
    encoding: str

    def around(self, at: int) -> str:
        before = self.text[max(0, at - 15) : at].rpartition("\n")[2]
        return listed([before + self.text[at : at + 30].partition("\n")[0].rstrip()])

    @property
    def remark(self) -> str:
        if self.encoding.lower().startswith("utf") or not (accent := ACCENTED.search(self.text)):
            return f"the encoding is {self.encoding.upper().removesuffix('-SIG')}"
        return f"the encoding is {self.encoding}, which gives {self.around(accent.start())}"


def decode(name: str, content: bytes, encoding: str | None) -> Decoded:
    encoding = encoding or _guess(name, content)
    try:
        return Decoded(content.decode(encoding).removeprefix("\ufeff"), encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding, "replace").count("\n") + 1
        raise RelookError(
            f"{name} line {line} is not {encoding} text. Part of the file may have been saved in "
            "another encoding, or it is not what its name says.",
            Cure("Mend that line, or name the file's encoding", "encoding", "NAME"),
        ) from error


def _guess(name: str, content: bytes) -> str:
    guesses = chardet.detect_all(
        content,
        ignore_threshold=True,
        max_bytes=len(content) + 1,
        include_encodings=ENCODINGS,
        compat_names=False,
    )
    best = guesses[0]["encoding"] or "utf-8"
    if best.startswith("utf"):
        return best
    # One stray byte makes chardet rule UTF-8 out, and any other reading garbles all the rest.
    if content.isascii() or _is_mostly_utf8(content):
        return "utf-8"
    # A few accents fit many code pages, and most files with so few are Western European.
    if content.decode(best, "replace") != content.decode(WESTERN, "replace"):
        chances = {guess["encoding"] or best: guess["confidence"] for guess in guesses}
        chances[WESTERN] = chances.get(WESTERN, 0) * WESTERN_WEIGHT
        close = [one for one, chance in chances.items() if chance >= CLOSE * chances[best]]
        _refuse_rivals(name, [Decoded(content.decode(one, "replace"), one) for one in close])
    return best


def _refuse_rivals(name: str, readings: list[Decoded]) -> None:
    best = readings[0]
    if rival := next((one for one in readings if one.text != best.text), None):
        at = next(
            n for n, pair in enumerate(zip_longest(best.text, rival.text)) if len({*pair}) > 1
        )
        raise RelookError(
            f"{name} is not UTF-8, and its encoding is unclear. It has {best.around(at)} if that "
            f"is {best.encoding}, and {rival.around(at)} if it is {rival.encoding}.",
            Cure("Save it as UTF-8, or name its encoding", "encoding", "NAME"),
        )


def _is_mostly_utf8(content: bytes) -> bool:
    valid = content.decode("utf-8", "ignore")
    size = len(valid.encode())
    return size - len(valid.encode("ascii", "ignore")) > len(content) - size
