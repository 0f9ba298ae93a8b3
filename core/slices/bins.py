"""A column's values as a few groups in their natural order."""

import numpy as np
import pandas as pd

BINS = 5
EMPTY = "(empty)"


def binned(numbers: pd.Series) -> tuple[pd.Series, pd.DataFrame]:
    """Each number's bin, and by bin the `lowest` and `highest` in it. Bins are about equally full.

    Equal numbers stay together, so one that most rows have is a bin by itself.
    """
    middles = (numbers.rank() - 0.5) / numbers.count()
    place = np.floor(middles * BINS)
    ends = numbers.groupby(place).agg(lowest="min", highest="max")
    distinct = np.unique(ends)
    digits = next(n for n in range(3, 18) if len({_short(x, n) for x in distinct}) == len(distinct))
    names = [" to ".join(dict.fromkeys(_short(x, digits) for x in row)) for row in ends.to_numpy()]
    bins = pd.Categorical.from_codes(ends.index.get_indexer(place), names)
    return pd.Series(bins, numbers.index), ends.set_axis(names)


def in_order(values: pd.Series) -> pd.Series:
    """As categories: numbers by size, then words. An empty cell is in none."""
    values = values.astype("category")
    names = pd.Series([name for name in values.cat.categories if name], dtype="str").sort_values()
    sizes = pd.to_numeric(names, errors="coerce").sort_values(kind="stable")
    return values.cat.set_categories(names[sizes.index])


def _short(number: float, digits: int) -> str:
    if number.is_integer() or abs(number) >= 10**digits:
        return f"{number:.0f}"
    return np.format_float_positional(number, digits, fractional=False, trim="-")
