"""Bytes to text. chardet names the encoding, and the user is asked where it may be wrong."""

import re
from dataclasses import dataclass

import chardet

from relook.core.errors import Cure, RelookError, listed

WESTERN = "cp1252"
# Those that spreadsheets save in. With all that chardet knows, it misreads a few accents.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1258))),
    *("gb18030", "big5", "euc-jp", "koi8-r", "iso8859-2", "mac-roman"),
)
CLOSE = 0.7  # of the best guess's confidence
ACCENTED = re.compile(r"[^\x00-\x7f]")
NAME_IT = Cure("Save it as UTF-8, or name its encoding", "encoding", "NAME")


@dataclass(frozen=True)
class Decoded:
    text: str
    encoding: str

    @property
    def sample(self) -> str:
        """Some text in which a wrong encoding would show."""
        at = found.start() if (found := ACCENTED.search(self.text)) else 0
        before = self.text[max(0, at - 15) : at].rpartition("\n")[2]
        return listed([before + self.text[at : at + 30].partition("\n")[0].rstrip()])

    @property
    def remark(self) -> str:
        if self.encoding.lower().startswith("utf"):
            return f"the encoding is {self.encoding.upper().removesuffix('-SIG')}"
        return f"the encoding is {self.encoding}, which gives text such as {self.sample}"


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
    except (LookupError, ValueError) as error:
        raise RelookError(
            f"There is no encoding {encoding!r}.",
            Cure("Name one such as utf-8, cp1250 or mac-roman", "encoding", "NAME"),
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
    close = [g["encoding"] for g in guesses if g["confidence"] >= CLOSE * guesses[0]["confidence"]]
    if best != WESTERN and WESTERN in close:
        one, other = (Decoded(content.decode(e, "replace"), e) for e in (best, WESTERN))
        if one.text != other.text:
            raise RelookError(
                f"{name} is not UTF-8, and its encoding is unclear. It has {one.sample} if that "
                f"is {best}, and {other.sample} if it is {WESTERN}.",
                NAME_IT,
            )
    return best


def _is_mostly_utf8(content: bytes) -> bool:
    valid = content.decode("utf-8", "ignore")
    size = len(valid.encode())
    return size - len(valid.encode("ascii", "ignore")) > len(content) - size
