"""How a judge's work went, in numbers and in words."""

from collections.abc import Mapping
from dataclasses import dataclass

from relook.core.errors import counted
from relook.core.judge.answers import Fault


@dataclass(frozen=True)
class Tally:
    """The first four count posts or implications, and add up to all of them."""

    answered: int
    cached: int  # or answered for an identical text
    refused: int
    unanswered: int
    faults: Mapping[Fault, int]  # requests, of which some were then tried again
    tokens: int  # as the server counted them
    last_complaint: str

    def metrics(self) -> dict[str, object]:
        names = "answered", "cached", "refused", "unanswered", "tokens"
        faults = {fault.name.lower(): self.faults.get(fault, 0) for fault in Fault}
        return {name: getattr(self, name) for name in names} | {"faults": faults}

    def remarks(self) -> list[str]:
        answers = f"{counted(self.answered, 'answer')}, {counted(self.cached, 'cached answer')}"
        remarks = [
            f"The judge gave {answers} and {counted(self.refused, 'refusal')}.",
            self.trouble,
        ]
        if self.unanswered:
            remarks.append(
                f"The next run asks again about the {self.unanswered:,} left unanswered."
            )
        if self.tokens:
            remarks.append(f"The server counted {counted(self.tokens, 'token')}.")
        return remarks

    @property
    def trouble(self) -> str:
        always = Fault.MALFORMED, Fault.TIMED_OUT, Fault.RATE_LIMITED
        met = (f for f in Fault if f in always or (f != Fault.REFUSED and self.faults.get(f)))
        *first, last = (counted(self.faults.get(fault, 0), fault) for fault in met)
        said = f" The server's last error was “{self.last_complaint}”." * bool(self.last_complaint)
        return f"Requests met {', '.join(first)} and {last}.{said}"
