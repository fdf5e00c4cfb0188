# One file per experiment, subject, condition, task and model, made in batches.


include: "../helpers/fits.smk"


rule fit_batch:
    input:
        trials=batch_trials,
        starts=lambda wildcards: starts_of(wildcards, fit_chains(wildcards)),
        code=fit_code,
    output:
        receipt=FIT_BATCH,
    log:
        "logs/{study}/fits/batch-{batch}.log",
    wildcard_constraints:
        batch=r"\d+",
    priority: 1
    conda:
        ENVIRONMENT
    threads: batch_threads
    resources:
        mem_mb=memory_of_processes,
        runtime=doubling(30),
    params:
        chains=fit_chains,
    script:
        "../scripts/batch.py"


# For a fit that is asked for by its path. No other rule has one among its inputs.
rule fit:
    input:
        # Snakemake does not know what a batch last wrote here. So the job runs after any change to
        # the study, and keeps the file if that still holds.
        STAGED,
        trials=dataset_trials,
        starts=lambda wildcards: starts_of(wildcards, [own_chain(wildcards, wildcards.model)]),
        code=fit_code,
    output:
        update(FIT),
    log:
        f"logs/{{study}}/fits/{FITTED}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_of_processes,
        runtime=doubling(5),
    params:
        chains=lambda wildcards: [own_chain(wildcards, wildcards.model)],
    script:
        "../scripts/batch.py"


rule sampled_start:
    input:
        trials=dataset_trials,
        code=code("sampled_start.py"),
    output:
        START,
    log:
        f"logs/{{study}}/starts/{FITTED}/start-{{start}}.log",
    wildcard_constraints:
        study=one_of(study for study in STUDIES if procedure(study) == "sampled"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1200),
        runtime=doubling(240),
    params:
        options=sampled_options,
        plugins=sampled_plugins,
    script:
        "../scripts/sampled_start.py"


# A refusal stops the run here. A job that failed later would take its earlier table with it.
rule all_fits:
    input:
        fit_files,
    output:
        ALL_FITS,
    log:
        "logs/{study}/all_fits.log",
    priority: 1
    retries: 0
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=100,
        runtime=5,
    script:
        "../scripts/gather.py"


rule fits_table:
    input:
        fits=ALL_FITS,
        code=code("fits_table.py"),
    output:
        table("fits"),
    log:
        "logs/{study}/fits_table.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(800),
        runtime=doubling(5),
    script:
        "../scripts/fits_table.py"
