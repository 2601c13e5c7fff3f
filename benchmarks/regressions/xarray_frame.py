import numpy as np
import xarray as xr


def setup():
    axes = {"x": np.arange(20), "y": np.arange(50), "z": np.arange(100)}
    return xr.Dataset({"value": (tuple(axes), np.zeros((20, 50, 100)))}, coords=axes)


def run(dataset):
    return dataset.to_dataframe()
