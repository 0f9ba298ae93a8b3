"""A round's outcome in words, and as one page that holds no post."""

from dataclasses import dataclass
from html import escape

from relook.core.errors import counted
from relook.core.rounds.outcome import Outcome, measure
from relook.core.rounds.plans import FEWEST
from relook.core.signals.intervals import Estimate
from relook.core.store.rounds import Round

WORTH_IT = 20  # votes for a correction
METHOD = (
    "Brackets hold 95% intervals. Control posts are a random sample of those that were not chosen. "
    "A label changes more easily the more new votes it gets, so the share of new votes against it, "
    "in which each post counts once, is the fairer comparison. A correction is a changed label, "
    "less the chance that a larger panel would change it back."
)
STYLE = """<style>
.outcome { max-width: 52rem; line-height: 1.5; }
.outcome h3 { font-size: 1rem; margin: 0.8rem 0 0; padding: 0; }
.outcome p { margin: 0; }
.outcome table { border-collapse: collapse; margin: 0.8rem 0; }
.outcome :is(td, th) { padding: 0.25rem 1.2rem 0.25rem 0; text-align: start;
  border-bottom: 1px solid #8884; }
.outcome .bar { position: relative; width: 12rem; height: 0.5rem; background: #8882; }
.outcome .bar span { position: absolute; height: 100%; background: #4a8ad4; }
.outcome small { opacity: 0.75; }
</style>"""


@dataclass(frozen=True)
class Report(Outcome):
    @property
    def _title(self) -> str:
        question = f", on “{self.question}”" if self.others else ""
        return f"Round {self.receipt.round} of {self.dataset}{question}"

    def findings(self) -> dict[str, str]:
        sections = {"What came back": self.receipt.progress}
        if not self.receipt.votes:
            return sections
        others = {"And the other questions?": self._others()} if self.others else {}
        return sections | {
            "Did it help?": self._help(),
            **others,
            "Did the flags beat chance?": self._against_chance(),
            "What is left?": self._left(),
            "Is another round worth it?": self._again(),
        }

    def __str__(self) -> str:
        lines = [f"{question}\n  {answer}" for question, answer in self.findings().items()]
        return "\n".join([self._title, self.terms, *lines])

    def body(self) -> str:
        parts = [f"<h3>{escape(q)}</h3><p>{escape(a)}</p>" for q, a in self.findings().items()]
        groups = [
            [name, f"{one.posts:,}", f"{one.votes:,}", _bar(one.changed), _bar(one.against)]
            for name, one in (("Flagged", self.flagged), ("Control", self.control))
            if one.posts
        ]
        moves = self.changes.value_counts(["before", "after"]).head(20).items()
        moved = [[escape(old or "no label"), escape(new), f"{n:,}"] for (old, new), n in moves]
        parts += [
            _table(["", "Posts", "New votes", "Labels changed", "Votes against the label"], groups),
            _table(["From", "To", "Posts"], moved),
            f"<small>{METHOD}</small>" * bool(self.receipt.votes),
        ]
        return f'{STYLE}<div class="outcome">{"".join(parts)}</div>'

    def html(self) -> str:
        title = escape(self._title)
        return (
            f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
            '<body style="font-family: system-ui, sans-serif; margin: 2rem; color-scheme: light">'
            f"<h1>{title}</h1><p>{self.terms}</p>{self.body()}</body></html>"
        )

    def _help(self) -> str:
        settled = int((self.changes.before == "").sum())
        words = f"{counted(len(self.changes) - settled, 'label')} changed"
        words += f", and {counted(settled, 'post')} that had none got one." if settled else "."
        if cost := self.votes_per_correction:
            words += (
                f" That is about {counted(round(self.corrections), 'correction')}, at {cost:,.1f} "
                f"votes each. The plan expected {self.expected:,.0f} from the votes that came."
            )
        return words + (
            f" The votes are now level on {counted(self.ties, 'post')}, where the last label stays."
            if self.ties
            else ""
        )

    def _others(self) -> str:
        changed = ", ".join(f"{counted(n, 'post')} for “{name}”" for name, n in self.others.items())
        words = f"The new votes changed or gave the answer on {changed}."
        if self.contradictions:
            words += f" Contradicting answers lists {self.contradictions:,} of the round's posts."
        return words

    def _against_chance(self) -> str:
        flagged, control = self.flagged, self.control
        if min(flagged.posts, control.posts) < FEWEST:
            return (
                f"The sample is too small to tell: {flagged.posts:,} flagged and {control.posts:,} "
                f"control posts have votes, and each group needs {FEWEST}. Posts that had no label "
                "count in neither."
            )
        # Newcombe's interval for a difference.
        ours, theirs = flagged.against, control.against
        gap = ours.value - theirs.value
        if gap > ((ours.value - ours.low) ** 2 + (theirs.high - theirs.value) ** 2) ** 0.5:
            verdict = "Yes."
        elif -gap > ((ours.high - ours.value) ** 2 + (theirs.value - theirs.low) ** 2) ** 0.5:
            verdict = "No."
        else:
            verdict = "The sample is too small to tell them apart."
        return (
            f"{verdict} Labels changed on {flagged.changed.words()} of flagged posts and on "
            f"{control.changed.words()} of control posts. New votes went against the label "
            f"{ours.words()} and {theirs.words()} of the time."
        )

    def _left(self) -> str:
        if not self.remaining:
            return f"The sample is too small to tell: it takes votes on {FEWEST} control posts."
        words = (
            f"About {self.remaining.words(',.0f')} of {counted(self.labels, 'label')} are wrong."
        )
        wide = self.remaining.high > 3 * max(self.remaining.low, 1)
        return words + (" The control sample is too small to narrow that down." if wide else "")

    def _again(self) -> str:
        if self.receipt.returned < 2 * FEWEST:
            return "The sample is too small to tell."
        following, people = self.following, counted(self.following.annotators, "annotator")
        whose = f" from the same {people.removeprefix('1 ')}" * bool(self.with_more)
        if self.next_corrections < 0.5:
            verdict = f"Not with {people}." if self.with_more else "No."
            lines = [f"{verdict} More votes{whose} are unlikely to correct any label."]
        else:
            cost = following.votes / self.next_corrections
            lines = [
                f"{'Probably' if cost <= WORTH_IT else 'Probably not'}, if a correction is worth "
                f"up to {WORTH_IT} votes. Another {counted(following.votes, 'vote')}{whose} should "
                f"correct about {self.next_corrections:,.0f}, at {cost:,.1f} votes each.",
                *self._beside_the_plan(),
            ]
        if (more := self.with_more) and more.planned * self.fared >= self.next_corrections + 1:
            lines.append(
                f"With {counted(more.annotators, 'annotator')}, {counted(more.votes, 'vote')} "
                f"should correct about {more.planned * self.fared:,.0f}."
            )
        return " ".join(lines)

    def _beside_the_plan(self) -> list[str]:
        """Why the planner gives another figure, where it does."""
        following = self.following
        planned, in_reach = round(following.planned), round(following.in_reach)
        reasons = []
        if planned != in_reach:
            reasons.append(f"{planned - in_reach:,} of those are on posts that need other people")
        if in_reach != round(self.next_corrections):
            amount = "more" if self.fared > 1 else "less"
            reasons.append(f"this round gave {amount} than was expected")
        why = ", and ".join(reasons)
        whose = f" for {counted(following.annotators, 'annotator')}" * bool(self.with_more)
        return [f"A new plan{whose} expects {planned:,}, but {why}."] * bool(why)


def report(round_: Round) -> Report:
    return Report(**vars(measure(round_)))


def _bar(share: Estimate) -> str:
    span = f"left:{share.low:.1%};width:{share.high - share.low:.1%}"
    return f'{share.words()}<div class="bar"><span style="{span}"></span></div>'


def _table(heads: list[str], rows: list[list[str]]) -> str:
    lines = [[f"<th>{head}</th>" for head in heads], *([f"<td>{c}</td>" for c in r] for r in rows)]
    body = "".join(f"<tr>{''.join(line)}</tr>" for line in lines)
    return f"<table>{body}</table>" if rows else ""
