use rule call as score_case with:
    input:
        RECORDS,
    output:
        rows=WORK / "diagnostics/{case}.pkl",
    log:
        LOGS / "score_case/{case}.log",
    benchmark:
        TIMES / "score_case/{case}.tsv"
    params:
        call=code("studies.diagnostics.scoring:score_case"),
        case="{case}",
        runs=config["diagnostics"]["runs"],
        seed=config["seed"],


use rule call as score_diagnostics with:
    input:
        parts=expand(rules.score_case.output.rows, case=config["diagnostics"]["cases"]),
    output:
        **tables("diagnostics"),
    log:
        LOGS / "score_diagnostics.log",
    benchmark:
        TIMES / "score_diagnostics.tsv"
    localrule: True
    params:
        call=code("pipeline.outputs:joined"),


use rule call as calibrate_audit with:
    input:
        RECORDS,
    output:
        **tables("audit_calibration"),
    log:
        LOGS / "calibrate_audit.log",
    benchmark:
        TIMES / "calibrate_audit.tsv"
    priority: 1  # the longest job, so it must not come last
    params:
        call=code("studies.diagnostics.calibration:calibrate"),
        posteriors=config["diagnostics"]["posteriors"],
        seed=config["seed"],
