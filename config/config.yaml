# config/README.md explains every key.
seed: 1995
outdir: .

grid:
  K: [10, 100, 1e3, 1e4, 1e6, 1e8, 1e10, 1e12, 1e15, 1e18]
  J: [2, 3, 5, 10, 30, 100, 1e3, 1e6]
  replicates: 3

data:
  source: model # or fixed
  between_variance: 1 # or a list; these three are read if source is model
  within_variance: 1
  mu: 0
  v1: 1 # and these three if it is fixed
  v2: 1
  ybar: 0

prior: { a1: 2, b1: 1, a2: 2, b2: 1, mu0: 0, mu_variance: 100 }
sampler: [three_block] # or two_block, mu_plus_b, non_centred, interweaved
starts: [dispersed, data]
epsilons: [0.25, 0.01]

chains:
  pairs: 50000
  pairs_per_job: 250000
  pilot_pairs: 2000
  max_iterations: 2000
  witness: 4000

theorem:
  v1: 1
  v2: 1
  fresh: 30

map:
  K: [100, 1e4, 1e8, 1e18]
  designs: # a ratio of 0 means no group effect, and one below 0 means closer than chance
    - { J: 3, ratios: [0.1, 1, 10] }
    - { J: 10, ratios: [-0.05, 0, 0.01, 0.1, 0.3, 1, 10] }
    - { J: 100, ratios: [0.01, 0.1, 1] }
  growth_K: [100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e14, 1e18]
  pairs: 20000
  max_iterations: 15000

designs:
  sweeps: # each K with each M and J; all variances are 1 unless they are listed
    - &nested
      design: nested
      layout: nested
      K: [10, 1e4, 1e8, 1e12, 1e18]
      M: [10]
      J: [10]
      effort: { three_block: 4 }
    - { <<: *nested, K: &four [1e4, 1e8, 1e12, 1e18], M: [3, 100] }
    - { <<: *nested, K: *four, J: [3, 100] }
    - { <<: *nested, design: nested_three_levels, K: *four, third: 10, effort: {} }
    - { <<: *nested, design: nested_faint, K: *four, variances: [1, 0.03, 1], effort: {} }
    # The ends of a line weigh most in its power, and so get most of the work.
    - &crossed { design: crossed, layout: crossed, K: [10], effort: { three_block: 3 } }
    - { <<: *crossed, K: [30, 100, 300], effort: { three_block: 3, mu_plus_b: 1.5 } }
    - { <<: *crossed, K: [1e3, 1e6, 1e9], effort: { three_block: 10, mu_plus_b: 6 } }
    - { <<: *crossed, J: [3, 10], effort: { three_block: 2 } }
    - { <<: *crossed, J: [30], effort: { three_block: 8 } }
    - &cells { <<: *crossed, design: crossed_interaction, K: [10, 30, 100, 300], J: [10], interaction: true }
    - { <<: *cells, K: [1e3, 1e6], effort: { three_block: 24 } }
    - { <<: *cells, K: [10], J: [3, 30, 100], effort: {} }
    - { <<: *crossed, design: crossed_thinned, K: [20, 150], per_level: 5, effort: { three_block: 1.5 } }
    - &covariate { design: covariate_within, layout: nested, K: *four, J: [10], covariate: within }
    - <<: *covariate
      design: covariate_between
      K: [1e4]
      J: [10, 30, 100, 300, 1e3]
      covariate: between
      effort: { three_block: 3 }
    - <<: *covariate
      design: covariate_uncentred
      K: [1e4, 1e18]
      covariate: uncentred
      effort: { three_block: 2.5 }
    - &slopes { design: slopes, layout: nested, K: [30, 1e4, 1e8, 1e12, 1e18], J: [10], d: [2] }
    - { <<: *slopes, K: *four, J: [5, 100] }
    - { <<: *slopes, design: slopes_several, K: *four, d: [3, 4] }
    - { <<: *slopes, design: slopes_correlated, correlation: [0.5, 0.9] }
    - { <<: *slopes, design: slopes_correlated, K: *four, J: [100], correlation: [0.9] }
    - &singular
      <<: *slopes
      design: slopes_singular
      K: [30, 100, 300, 1e3]
      correlation: [1]
      effort: { three_block: 2 }
    - { <<: *singular, K: [3e3], effort: { three_block: 6 } }
  fresh: 4
  prior: {}
  pairs: 2000
  work: 1e9
  jobs: 6

# Only for `snakemake diagnostics`, which `make` leaves out.
diagnostics:
  runs: 100
  posteriors: 100
  cases:
    - many_groups
    - weak_effects
    - unequal_groups
    - large_groups
    - strong_effects
    - no_effects
    - collapsed
    - dyestuff_jags
    - dyestuff
    - dyestuff2
    - rare_mode
    - second_mode
    - crossed
    - slow_effects

clt:
  runs: 2000
  cases: [fresh_1, fresh_2, fresh_3, fresh_4, fresh_5, fresh_6, fresh_7, fresh_8, K4_J10, K2_J10]

# Add your own under a new name; config/README.md has the keys and the credits for these.
datasets:
  dyestuff:
    file: config/data/dyestuff.csv
    group: batch
    response: yield
    priors:
      BUGS: &bugs { a1: 0.001, b1: 0.001, a2: 0.001, b2: 0.001, mu0: 0, mu_variance: 1e10 }
      Cowles-Rosenthal: { a1: 0.5, b1: 1, a2: 0, b2: 0, mu0: 0, mu_variance: 1e12 }
    cowles_rosenthal_prior: Cowles-Rosenthal
  dyestuff2:
    file: config/data/dyestuff2.csv
    group: batch
    response: yield
    priors:
      BUGS: *bugs
  styrene:
    sizes: [3]
    means: [3.302, 4.587, 5.052, 5.089, 4.498, 5.186, 4.915, 4.876, 5.262, 5.009, 5.602, 4.336, 4.813]
    ss_within: 14.7108
  jones_hobert:
    sizes: [10]
    means: [-0.80247, -1.0014, -0.69090, -1.1413, -1.0125]
    ss_within: 32.990
    priors:
      Jones-Hobert: { a1: 2.5, b1: 1, a2: 1, b2: 1, mu0: -0.929714, mu_variance: 1 }
  penicillin:
    file: config/data/penicillin.csv
    formula: diameter ~ (1|plate) + (1|sample)
    starts: &near [data, dispersed] # from the others, mu_plus_b takes most of a minute
  pastes:
    file: config/data/pastes.csv
    formula: strength ~ (1|batch/cask)
    starts: *near
  sleepstudy:
    file: config/data/sleepstudy.csv
    formula: Reaction ~ Days + (Days|Subject)
    starts: *near
