# The conda route. Python and make come from conda-forge; every Python package comes from pyproject.toml.
name: perfnb
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - make
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[notebook,lab,frameworks,dev]
