from vcgibbs.pipeline.installed import INCLUDED, PACKAGE
from vcgibbs.pipeline.provenance import commit

TEMPLATES = [*INCLUDED, *sorted(PACKAGE.glob("pipeline/report/*.*"))]

# For captions. Rules get it from a function, or Snakemake would read braces in it as wildcards.
SETTINGS = {key: value for key, value in config.items() if key not in ("outdir", "chains")}

# What each study gets from its folder. Importing Matplotlib costs more than drawing a figure, so
# a study's figures share a job. A rule made in a loop cannot inherit from `call`.
for study in STUDIES:

    rule:
        name:
            study
        input:
            WORK / f"checked/{study}.txt",
            products(study),

    rule:
        name:
            f"{study}_figures"
        input:
            **tables_read_by(catalog.figures_of(study).values(), "draw", "caption"),
        output:
            **files_for(FIGURES, catalog.figures_of(study), "pdf", "txt"),
            **{
                f"{name}_png": report(
                    FIGURES / f"{name}.png",
                    caption="../report/figure.rst",
                    category=STUDIES[study].title,
                    labels={"figure": name},
                )
                for name in catalog.figures_of(study)
            },
        log:
            LOGS / f"{study}_figures.log",
        benchmark:
            TIMES / f"{study}_figures.tsv"
        conda:
            "../envs/vcgibbs.yaml"
        params:
            call=code("pipeline.outputs:figures", *catalog.figures_of(study).values()),
            study=study,
            config=lambda wildcards: SETTINGS,
        script:
            "../scripts/call.py"

    rule:
        name:
            f"{study}_verdicts"
        input:
            **tables_read_by(catalog.claims_of(study), "claims"),
        output:
            claims=WORK / f"claims/{study}.csv",
        log:
            LOGS / f"{study}_verdicts.log",
        benchmark:
            TIMES / f"{study}_verdicts.tsv"
        localrule: True
        conda:
            "../envs/vcgibbs.yaml"
        params:
            call=code("pipeline.outputs:verdicts", *catalog.claims_of(study)),
            study=study,
        script:
            "../scripts/call.py"


for study, names in {
    **{name: catalog.summaries_of(name) for name in STUDIES if catalog.summaries_of(name)},
    "claims": ["claims"],
}.items():

    rule:
        name:
            f"{study}_summaries"
        input:
            **tables(*names),
        output:
            **files_for(RESULTS, names, "tex"),
            **{
                f"{name}_md": report(
                    RESULTS / f"{name}.md",
                    caption="../report/table.rst",
                    category="Claims and tables",
                    labels={"table": name},
                )
                for name in names
            },
        log:
            LOGS / f"{study}_summaries.log",
        benchmark:
            TIMES / f"{study}_summaries.tsv"
        localrule: True
        conda:
            "../envs/vcgibbs.yaml"
        params:
            call=code("pipeline.tables:summaries", *catalog.modules("tables")),
        script:
            "../scripts/call.py"


use rule call as claims with:
    input:
        parts=claims_so_far,
    output:
        **tables("claims", "run"),
    log:
        LOGS / "claims.log",
    benchmark:
        TIMES / "claims.tsv"
    localrule: True
    params:
        call=code("pipeline.outputs:of_all_studies"),
        seed=config["seed"],


use rule call as report_page with:
    input:
        lambda wildcards: [path for study in reported(wildcards) for path in products(study)],
    output:
        page=OUT / "report.html",
        markdown=RESULTS / "report.md",
    log:
        LOGS / "report_page.log",
    benchmark:
        TIMES / "report_page.tsv"
    localrule: True
    params:
        call=code("pipeline.report.page:pages", *catalog.modules("study", "tables", "finding")),
        # A function, so that Snakemake does not read braces in the text as wildcards.
        settings=lambda wildcards: dict(config),
        requested=reported,
        watch=[commit(), *map(checksum, TEMPLATES)],


# Last, so that a run whose checks fail still leaves the evidence.
use rule call as checks with:
    input:
        lambda wildcards: products(wildcards.target),
        **tables("claims"),
    output:
        passed=WORK / "checked/{target}.txt",
    log:
        LOGS / "checks/{target}.log",
    benchmark:
        TIMES / "checks/{target}.tsv"
    localrule: True
    params:
        call=code("pipeline.outputs:checks"),
