# For a cluster: the same studies, with denser grids and narrower brackets.
# docs/cluster.md gives the cost.
outdir: large

grid:
  K: [10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18]
  J: [2, 3, 4, 5, 7, 10, 20, 30, 100, 1e3, 1e4, 1e6]

chains:
  pairs: 750000
  pilot_pairs: 10000

theorem:
  fresh: 100

map:
  K: [100, 1e3, 1e4, 1e6, 1e8, 1e12, 1e18]
  pairs: 100000
  max_iterations: 30000

clt:
  runs: 10000
