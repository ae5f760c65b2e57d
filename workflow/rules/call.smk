# Other rules inherit from this one. See vcgibbs.jobs for how a function gets its arguments.
rule call:
    log:
        LOGS / "call.log",
    conda:
        "../envs/vcgibbs.yaml"
    script:
        "../scripts/call.py"
