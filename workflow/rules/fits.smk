# One job and one file per experiment, subject, condition, task and model.


include: "../helpers/fits.smk"


rule fit:
    input:
        trials=dataset_trials,
        nested=nested_fits,
        code=code(FIT_JOB),
    output:
        FIT,
    log:
        f"logs/{{study}}/fits/{FITTED}.log",
    wildcard_constraints:
        study=studies_with("exact"),
    # One after another, so that the workers stay and keep their tables.
    priority: 1
    group:
        cluster_group("fits")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(FIT_MB),
        runtime=doubling(2),
    params:
        options=lambda wildcards: STUDIES[wildcards.study].fitting.options(wildcards.model),
    run:
        fit_in_worker(input, output, log, params, wildcards, conda_env)


rule sampled_start:
    input:
        trials=dataset_trials,
        code=code("sampled_start.py"),
    output:
        START,
    log:
        f"logs/{{study}}/starts/{FITTED}/start-{{start}}.log",
    wildcard_constraints:
        study=studies_with("sampled"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1200),
        runtime=doubling(240),
    params:
        options=lambda wildcards: STUDIES[wildcards.study].fitting.options(wildcards.model),
    script:
        "../scripts/sampled_start.py"


rule best_start:
    input:
        starts=lambda wildcards: expand(
            START, start=range(STUDIES[wildcards.study].fitting.sampling.starts), **wildcards
        ),
        code=code("best_start.py"),
    output:
        FIT,
    log:
        f"logs/{{study}}/fits/{FITTED}.log",
    wildcard_constraints:
        study=studies_with("sampled"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(800),
        runtime=doubling(5),
    script:
        "../scripts/best_start.py"


rule fits_table:
    input:
        fits=fit_files,
        code=code("fits_table.py"),
    output:
        table("fits"),
    log:
        "logs/{study}/fits_table.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(800),
        runtime=doubling(5),
    script:
        "../scripts/fits_table.py"
