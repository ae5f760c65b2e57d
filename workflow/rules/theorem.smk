# Each job takes every few values of K, so that the jobs are about equally long.
THEOREM_GROUPS = sorted(config["grid"]["K"])
THEOREM_JOBS = range(-(-len(THEOREM_GROUPS) // 4))
THEOREM_SIZES = sorted(J for J in config["grid"]["J"] if isinstance(J, int)) or [10]


use rule call as theorem_cells with:
    input:
        RECORDS,
    output:
        cells=WORK / "theorem/{part}.pkl",
    log:
        LOGS / "theorem_cells/{part}.log",
    benchmark:
        TIMES / "theorem_cells/{part}.tsv"
    params:
        **PRIOR_AND_SEED,
        call=code("studies.theorem.constants:cells"),
        groups=lambda wildcards: THEOREM_GROUPS[int(wildcards.part) :: len(THEOREM_JOBS)],
        sizes=THEOREM_SIZES,
        v1=config["theorem"]["v1"],
        v2=config["theorem"]["v2"],


use rule call as theorem_constants with:
    input:
        batches=expand(rules.theorem_cells.output.cells, part=THEOREM_JOBS),
    output:
        **tables("theorem_constants", "theorem_summary"),
        **tables("proved_bounds", "proved_constants", "proved_rates"),
    log:
        LOGS / "theorem_constants.log",
    benchmark:
        TIMES / "theorem_constants.tsv"
    params:
        call=code("studies.theorem.constants:tables"),
        prior=SIX_NUMBERS,


use rule call as theorem_laws with:
    input:
        RECORDS,
    output:
        **tables("proved_laws", "fresh_laws"),
    log:
        LOGS / "theorem_laws.log",
    benchmark:
        TIMES / "theorem_laws.tsv"
    params:
        **PRIOR_AND_SEED,
        call=code("studies.theorem.laws:tables"),
        sizes=THEOREM_SIZES,
        data=config["data"],
        fresh=config["theorem"]["fresh"],


use rule call as theorem_remarks with:
    input:
        RECORDS,
    output:
        **tables("coin_flip", "two_steps", "other_priors"),
        **tables("return_times", "escapes", "counterexamples"),
    log:
        LOGS / "theorem_remarks.log",
    benchmark:
        TIMES / "theorem_remarks.tsv"
    params:
        **PRIOR_AND_SEED,
        call=code("studies.theorem.remarks:tables"),
