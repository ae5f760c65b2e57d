# The same rules on a small grid with few chains. Keys left out keep their values in config.yaml.
outdir: quick

grid:
  K: [100, 1e6, 1e12, 1e18]
  J: [3, 10, 1e3]
  replicates: 1

chains:
  pairs: 10000
  pilot_pairs: 1000
  witness: 1000

theorem:
  fresh: 2

map:
  K: [1e8, 1e18]
  designs:
    - { J: 10, ratios: [-0.05, 0.1, 1] }
    - { J: 30, ratios: [1] }
  growth_K: [100, 1e3, 1e4, 1e8, 1e18]
  pairs: 5000
  max_iterations: 250

designs:
  sweeps:
    - { design: nested, layout: nested, K: [1e4, 1e8, 1e12, 1e18], M: [10], J: [10] }
    - { design: crossed, layout: crossed, K: [10, 1e6], J: [1] }
    - { design: slopes, layout: nested, K: [1e4, 1e8, 1e12, 1e18], J: [10], d: [2] }
  fresh: 0
  pairs: 2000
  work: 1e8
  jobs: 1

diagnostics:
  runs: 4
  posteriors: 1
  cases: [many_groups, collapsed]

clt:
  runs: 200
  cases: [fresh_1, K2_J10]

datasets:
  dyestuff: null
  dyestuff2: null
  jones_hobert: null
  penicillin: null
  pastes: null
  sleepstudy: null
