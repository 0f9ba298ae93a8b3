"""The order of the splits. A post in an earlier one gives its duplicate in a later one away."""

import numpy as np
import pandas as pd


def stages(splits: pd.Series) -> np.ndarray:
    """0 for train and for no split, 1 for dev and 2 for test."""
    return np.select([splits == "dev", splits == "test"], [1, 2])
