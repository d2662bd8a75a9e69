# For conda and Binder. The dependencies are listed once, in pyproject.toml.
name: chaoslib
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .
