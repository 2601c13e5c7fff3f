"""Running the notebooks headlessly, and publishing their outputs."""
