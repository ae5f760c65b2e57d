# For `snakemake --sdm conda` in a checkout: the paths lead from .snakemake/conda/ to its top.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - -r ../../requirements.txt
      - -e ../..
