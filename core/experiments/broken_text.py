"""Signs that a post is broken or obfuscated, on which SharedCon's authors saw models stumble."""

import re

SIGNS = {
    "masked letters": r"(?<![\w@#/])[a-z]+[013457*$@]+[a-z][a-z\d*]*(?![\w/]|\.\w)"
    r"|\b[a-z][*!]+[a-z*]",
    "spaced letters": r"(?<![\w'])[^\W\d](?:[ .*_-]+[^\W\d]\b){3,}",
    "stretched letters": r"([^\W\d_])\1{3,}",
    "mixed alphabets": r"[a-z][\u0370-\u04ff]|[\u0370-\u04ff][a-z]",
    "look-alike letters": r"[\uff21-\uff3a\uff41-\uff5a\U0001d400-\U0001d6a3]",
    "hidden characters": r"[a-z][\u00ad\u200b-\u200d\u2060\ufeff]+[a-z]",
    "garbled characters": r"\ufffd|&(?:amp|lt|gt|quot|#\d+);|â€|(?-i:Ã[\u0080-\u00bf])",
    "stray punctuation": r'"\s*"|(?:[!?:;()]\s+){2,}[!?:;()]|\({3}|\){3}',
    "cut off": r"(?:\w…|[:,]|\bvia)\s*$",
}
LINKS = re.compile(r"https?://\S+|www\.\S+")


def signs_of_breakage(text: str) -> str:
    text = LINKS.sub("link", text)
    return ", ".join(name for name, sign in SIGNS.items() if re.search(sign, text, re.IGNORECASE))
