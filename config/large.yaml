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

designs:
  sweeps:
    - &nested
      design: nested
      layout: nested
      K: [10, 100, 1e4, 1e6, 1e8, 1e12, 1e15, 1e18]
      M: [10]
      J: [10]
      effort: { three_block: 4 }
    - { <<: *nested, K: &six [1e4, 1e6, 1e8, 1e12, 1e15, 1e18], M: [3, 100] }
    - { <<: *nested, K: *six, J: [3, 100] }
    - { <<: *nested, design: nested_three_levels, K: *six, third: 10, effort: {} }
    - { <<: *nested, design: nested_faint, K: *six, variances: [1, 0.03, 1], effort: {} }
    - &crossed { design: crossed, layout: crossed, K: [10], effort: { three_block: 3 } }
    - { <<: *crossed, K: [20, 30, 50, 100, 300], effort: { three_block: 3, mu_plus_b: 1.5 } }
    - { <<: *crossed, K: [1e3, 1e6, 1e9], effort: { three_block: 10, mu_plus_b: 6 } }
    - { <<: *crossed, J: [3, 5, 10], effort: { three_block: 2 } }
    - { <<: *crossed, J: [30], effort: { three_block: 8 } }
    - &cells { <<: *crossed, design: crossed_interaction, K: [10, 20, 30, 50, 100, 300], J: [10], interaction: true }
    - { <<: *cells, K: [1e3, 1e6], effort: { three_block: 24 } }
    - { <<: *cells, K: [10], J: [3, 5, 30, 100], effort: {} }
    - { <<: *crossed, design: crossed_thinned, K: [20, 50, 150], per_level: 5, effort: { three_block: 1.5 } }
    - &covariate { design: covariate_within, layout: nested, K: *six, J: [10], covariate: within }
    - <<: *covariate
      design: covariate_between
      K: [1e4]
      J: [10, 20, 30, 100, 300, 1e3]
      covariate: between
      effort: { three_block: 3 }
    - <<: *covariate
      design: covariate_uncentred
      K: [1e4, 1e18]
      covariate: uncentred
      effort: { three_block: 2.5 }
    - &slopes { design: slopes, layout: nested, K: [30, 1e4, 1e6, 1e8, 1e12, 1e15, 1e18], J: [10], d: [2] }
    - { <<: *slopes, K: *six, J: [5, 100] }
    - { <<: *slopes, design: slopes_several, K: *six, d: [3, 4] }
    - { <<: *slopes, design: slopes_correlated, correlation: [0.5, 0.9] }
    - { <<: *slopes, design: slopes_correlated, K: *six, J: [100], correlation: [0.9] }
    - &singular
      <<: *slopes
      design: slopes_singular
      K: [30, 50, 100, 300, 1e3]
      correlation: [1]
      effort: { three_block: 2 }
    - { <<: *singular, K: [3e3], effort: { three_block: 6 } }
  fresh: 12
  pairs: 12000
  work: 6e9
  jobs: 24

clt:
  runs: 10000
