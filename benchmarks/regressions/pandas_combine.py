import numpy as np
import pandas as pd


def setup():
    values = np.random.default_rng(0).random(50_000)
    return pd.Series(np.where(values < 0.5, np.nan, values)), pd.Series(values)


def run(gaps, fill):
    return gaps.combine_first(fill)
