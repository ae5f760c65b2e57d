use rule call as figure with:
    input:
        unpack(lambda wildcards: tables_read_by(f"plots.{wildcards.figure}:draw")),
    output:
        png=report(FIGURES / "{figure}.png", caption="../report/{figure}.rst"),
        pdf=FIGURES / "{figure}.pdf",
    log:
        LOGS / "figure/{figure}.log",
    params:
        call=lambda wildcards: code(f"plots.{wildcards.figure}:draw"),


use rule call as summary_table with:
    input:
        table=RESULTS / "{table}.csv",
    output:
        markdown=RESULTS / "{table}.md",
        latex=RESULTS / "{table}.tex",
    log:
        LOGS / "summary_table/{table}.log",
    params:
        call=code("tables:render"),


use rule call as verdicts with:
    input:
        unpack(lambda wildcards: tables_read_by(f"claims.{wildcards.name}:claims")),
    output:
        claims=WORK / "claims/{name}.csv",
    log:
        LOGS / "verdicts/{name}.log",
    params:
        call=lambda wildcards: code(f"claims.{wildcards.name}:claims"),


use rule call as claims with:
    input:
        studies=claims_so_far,
    output:
        **tables("claims"),
    log:
        LOGS / "claims.log",
    params:
        call=code("claims.verdict:combine"),
