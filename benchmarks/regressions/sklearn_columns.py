import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.preprocessing import OrdinalEncoder


def setup():
    frame = pd.DataFrame({f"text_{column}": [f"word {row % 50}" for row in range(5000)] for column in range(20)})
    return make_column_transformer(*((OrdinalEncoder(), [column]) for column in frame), n_jobs=2), frame


def run(transformer, frame):
    return transformer.fit_transform(frame)
