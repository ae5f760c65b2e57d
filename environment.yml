name: vcgibbs
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  # Snakemake is not on conda-forge, and the lock file pins everything else with it, such as
  # numba and llvmlite, whose versions must match.
  - pip:
      - -r requirements.txt
      - -e .
