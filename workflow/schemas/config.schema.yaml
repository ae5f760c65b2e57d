$schema: https://json-schema.org/draft/2020-12/schema
description: Settings of the vcgibbs pipeline. config/README.md explains each.
type: object
additionalProperties: false
properties:
  seed: { type: integer, minimum: 0 }
  outdir: { type: string, pattern: "^[^{}]+$" }
  grid:
    type: object
    additionalProperties: false
    properties:
      K:
        type: array
        minItems: 1
        maxItems: 200
        uniqueItems: true
        items: { type: integer, minimum: 2, maximum: &most 1000000000000000000000000 }
      J:
        type: array
        minItems: 1
        maxItems: 200
        uniqueItems: true
        items: # one size, or a list of unequal ones
          type: [integer, array]
          minimum: 2
          maximum: *most
          minItems: 2
          maxItems: 100
          items: { type: integer, minimum: 1, maximum: *most }
      replicates: { type: integer, minimum: 1, maximum: 1000 }
  data:
    type: object
    additionalProperties: false
    properties:
      source: { enum: [model, fixed] }
      between_variance: # one, or a list to sweep
        type: [number, array]
        minimum: 0
        maximum: 1.0e+30
        minItems: 1
        maxItems: 20
        uniqueItems: true
        items: { type: number, minimum: 0, maximum: 1.0e+30 }
      within_variance: &positive { type: number, exclusiveMinimum: 0, maximum: 1.0e+30 }
      mu: &location { type: number, minimum: -1.0e+15, maximum: 1.0e+15 }
      v1: *positive
      v2: *positive
      ybar: *location
  prior: &prior
    type: object
    additionalProperties: false
    properties: &prior_parts
      a1: { type: number }
      b1: { type: number }
      a2: { type: number }
      b2: { type: number }
      mu0: { type: number }
      mu_variance: { type: number }
      between: { type: string }
      within: { type: string }
      mu: { type: string }
  sampler: { type: array, minItems: 1, maxItems: 20, items: { type: string } }
  starts: &starts
    type: array
    minItems: 1
    uniqueItems: true
    items: { enum: [dispersed, data, collapsed, zeros, prior, usual, warm] }
  epsilons:
    type: array
    minItems: 1
    uniqueItems: true
    items: { type: number, minimum: 0.0001, exclusiveMaximum: 1 }
  chains:
    type: object
    additionalProperties: false
    properties:
      pairs: { type: integer, minimum: 1000, maximum: 1000000000 }
      pairs_per_job: { type: integer, minimum: 5000 }
      pilot_pairs: { type: integer, minimum: 200, maximum: 100000 }
      max_iterations: { type: integer, minimum: 1, maximum: 1000000 }
      witness: { type: integer, minimum: 100, maximum: 100000 }
  theorem:
    type: object
    additionalProperties: false
    properties:
      v1: &standardised { type: number, minimum: 0.001, maximum: 1000 }
      v2: *standardised
      fresh: { type: integer, minimum: 0, maximum: 10000 }
  map:
    type: object
    additionalProperties: false
    properties:
      K: &groups
        type: array
        minItems: 1
        maxItems: 200
        uniqueItems: true
        items: { type: integer, minimum: 2, maximum: 100000000000000000000000 }
      designs:
        type: array
        minItems: 1
        maxItems: 50
        items:
          type: object
          additionalProperties: false
          required: [J, ratios]
          properties:
            J: { type: integer, minimum: 2, maximum: *most }
            ratios:
              type: array
              minItems: 1
              maxItems: 50
              items: { type: number, maximum: 1.0e+6 }
      growth_K: *groups
      pairs: { type: integer, minimum: 1000, maximum: 10000000 }
      max_iterations: { type: integer, minimum: 100, maximum: 100000 }
  designs:
    type: object
    additionalProperties: false
    properties:
      sweeps:
        type: array
        minItems: 1
        maxItems: 100
        items:
          type: object
          additionalProperties: false
          required: [design, layout, K]
          properties:
            design: { type: string, pattern: '^\w{1,40}\Z' }
            layout: { enum: [nested, crossed] }
            K: *groups
            M: *groups
            J:
              type: array
              minItems: 1
              maxItems: 200
              uniqueItems: true
              items: { type: integer, minimum: 1, maximum: *most }
            third: { type: integer, minimum: 2, maximum: *most }
            d: { type: array, minItems: 1, uniqueItems: true, items: { type: integer, minimum: 1, maximum: 4 } }
            correlation:
              type: array
              minItems: 1
              maxItems: 200
              uniqueItems: true
              items: { type: number, minimum: -1, maximum: 1 }
            interaction: { type: boolean }
            covariate: { enum: [within, between, uncentred] }
            per_level: { type: integer, minimum: 2, maximum: 1000 }
            effort:
              type: object
              propertyNames:
                enum: [three_block, two_block, mu_plus_b, by_factor, non_centred, interweaved]
              additionalProperties: { type: number, exclusiveMinimum: 0 }
            variances:
              type: array
              items: { type: number, minimum: 1.0e-12, maximum: 1.0e+12 }
      fresh: { type: integer, minimum: 0, maximum: 1000 }
      prior: *prior
      pairs: { type: integer, minimum: 1500, maximum: 10000000 }
      work: { type: number, minimum: 1.0e+7, maximum: 1.0e+14 }
      jobs: { type: integer, minimum: 1, maximum: 10000 }
  diagnostics:
    type: object
    additionalProperties: false
    properties:
      runs: { type: integer, minimum: 1, maximum: 10000 }
      posteriors: { type: integer, minimum: 1, maximum: 10000 }
      cases:
        type: array
        minItems: 1
        uniqueItems: true
        items:
          enum:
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
    type: object
    additionalProperties: false
    properties:
      runs: { type: integer, minimum: 20, maximum: 1000000 }
      cases:
        type: array
        minItems: 1
        uniqueItems: true
        items:
          type: string
          pattern: "^(fresh_[0-9]{1,4}|K6_J5_drift|K20_J3|K100_J10|K1e12_J5|Dyestuff|Dyestuff_BUGS|K4_J10|K2_J10)$"
  datasets:
    type: object
    # Names become file names and the first cells of table rows. The ranges hold the vowel signs,
    # accents and joiners of many scripts, which \w lacks.
    propertyNames: &names
      pattern: '^\w[\w .·\u0300-\u1fff\u200c\u200d\u3001-\ud7ff\U00010000-\U0001efff-]{0,60}\Z'
    additionalProperties:
      type: [object, "null"]
      additionalProperties: false
      properties:
        file: { type: string, pattern: "^[^{}]+$" }
        starts: *starts
        formula: { type: string }
        group: &columns { type: [string, integer, array], items: { type: string } }
        response: *columns
        where:
          type: [object, array]
          items: { type: string }
          additionalProperties: { type: [string, number, array], items: { type: [string, number] } }
        no_header: { type: boolean }
        na_label: { enum: [keep, drop] }
        wide: { type: boolean }
        columns: { type: array, items: { type: string } }
        sheet: { type: string }
        decimal: { enum: [".", ","] }
        delimiter: { type: string }
        encoding: { type: string }
        sizes: { type: array, items: { type: integer } }
        means: { type: array, items: { type: number } }
        ss_within: { type: number }
        priors:
          type: object
          propertyNames: *names
          additionalProperties:
            type: object
            additionalProperties: false
            properties:
              <<: *prior_parts
              between: &laws { type: [string, array], items: { type: string } }
              beta: *laws
              covariance: *laws
        cowles_rosenthal_prior: { type: string }
