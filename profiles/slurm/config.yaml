# snakemake --workflow-profile profiles/slurm
executor: slurm
jobs: 100
retries: 2
latency-wait: 60
rerun-incomplete: true

# Megabytes and minutes, with room for a job to compile its code. Both grow with each attempt.
default-resources:
  mem_mb: 1000 * attempt
  runtime: 5 * attempt
set-resources:
  sample: { runtime: 15 * attempt }
  couple: { runtime: 10 * attempt }
  map_cases: { runtime: 10 * attempt }
  design_cases: { runtime: 15 * attempt }
  growth: { runtime: 30 * attempt }
  score_case: { runtime: 30 * attempt }
  calibrate_audit: { runtime: 30 * attempt }
  cover: { mem_mb: 1500 * attempt, runtime: 8 * attempt }
  dataset: { mem_mb: 2000 * attempt, runtime: 10 * attempt } # enough for ten million rows

# Jobs of a second or two share a submission.
groups:
  bracket: brackets
  fit_laws: brackets
