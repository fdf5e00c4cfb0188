# A build draws figures in batches, which share their imports. One can also be asked for by name.


include: "../helpers/figures.smk"


rule figure_batch:
    input:
        design=DESIGN,
        tables=lambda wildcards: tables_of(figure_batches(wildcards)[wildcards.batch]),
        code=FIGURE_CODE,
    output:
        DRAWN,
    log:
        "logs/{study}/figures/batch-{batch}.log",
    wildcard_constraints:
        batch="[a-z]+-[0-9]+",
    # These are the longest of the late jobs. If one came last, the other cores would wait for it.
    priority: 1
    conda:
        ENVIRONMENT
    threads: figure_threads
    resources:
        mem_mb=memory_of_processes,
        runtime=doubling(10),
    params:
        names=lambda wildcards: [e.name for e in figure_batches(wildcards)[wildcards.batch]],
    script:
        "../scripts/figures.py"


rule figure:
    input:
        design=DESIGN,
        tables=lambda wildcards: tables_of([named_figure(wildcards)]),
        code=FIGURE_CODE,
    output:
        multiext("results/{study}/figures/{figure}", ".pdf", ".png", ".csv"),
    log:
        "logs/{study}/figures/{figure}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(800),
        runtime=doubling(10),
    script:
        "../scripts/figures.py"
