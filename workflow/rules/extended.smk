# The `extended` target. All that it adds lies under results/<study>/extended/, including its own
# copies of the manuscript and the report, so that it changes nothing that another target builds.


include: "../helpers/extended.smk"
include: "../helpers/simulations.smk"


use rule fit_batch as family_batch with:
    input:
        trials=batch_trials,
        fits=FIT_BATCH,
        code=FIT_CODE["exact"],
    output:
        receipt=FAMILY_BATCH,
    log:
        "logs/{study}/extended/fits/batch-{batch}.log",
    resources:
        mem_mb=memory_of_processes,
        runtime=doubling(60),
    params:
        chains=family_chains,


use rule fit as family_fit with:
    input:
        STAGED,
        trials=dataset_trials,
        code=FIT_CODE["exact"],
    output:
        update(FAMILY_FIT),
    log:
        f"logs/{{study}}/extended/fits/{FITTED}.log",
    params:
        chains=lambda wildcards: [family_chain(wildcards)],


use rule fit_batch as subject_checks with:
    input:
        trials=batch_trials,
        fits=lambda wildcards: family_receipts(wildcards, batch_members(wildcards)),
        code=code(EXTENDED_STEPS),
    output:
        receipt=CHECKS_BATCH,
    log:
        "logs/{study}/extended/checks/batch-{batch}.log",
    # Last, since these can fill the cores more evenly than the simulations.
    priority: 0
    threads: batch_threads
    resources:
        mem_mb=memory_of_processes,
        runtime=doubling(120),
    params:
        chains=check_chains,


use rule fit_batch as simulated_refits with:
    input:
        trials=TRIALS,
        fits=family_receipts,
        code=code(EXTENDED_STEPS),
    output:
        receipt=SIMULATION_BATCH,
    log:
        "logs/{study}/extended/simulations/batch-{batch}.log",
    threads: lambda wildcards: processes_for_one_of(len(simulation_receipts(wildcards)))
    resources:
        mem_mb=memory_of_processes,
        runtime=doubling(240),
    params:
        chains=simulation_chains,


rule position_errors:
    input:
        trials=TRIALS,
        code=code("position_errors.py"),
    output:
        **POSITIONS,
    log:
        "logs/{study}/extended/position_errors.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1200),
        runtime=doubling(60),
    params:
        options=options_without_effects,
    script:
        "../scripts/position_errors.py"


use rule all_fits as all_pieces with:
    input:
        extended_receipts,
    output:
        ALL_PIECES,
    log:
        "logs/{study}/extended/all_pieces.log",


rule extended_tables:
    input:
        trials=lambda wildcards: checkpoints.design.get(study=wildcards.study).output.trials,
        made=ALL_PIECES,
        code=code("extended_tables.py"),
    output:
        **SUMMARIES,
    log:
        "logs/{study}/extended/tables.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1200),
        runtime=doubling(20),
    params:
        fits=family_fits,
        pieces=pieces,
        plugins=lambda wildcards: STUDIES[wildcards.study].plugins,
    script:
        "../scripts/extended_tables.py"


rule extended_figures:
    input:
        [*SUMMARIES.values(), *POSITIONS.values(), table("curves")],
        design=DESIGN,
        code=code("extended_figures.py"),
    output:
        directory(f"{EXTENDED}/figures"),
    log:
        "logs/{study}/extended/figures.log",
    conda:
        ENVIRONMENT
    threads: figure_threads
    resources:
        mem_mb=memory_of_processes,
        runtime=doubling(10),
    script:
        "../scripts/extended_figures.py"


rule extended_documents:
    input:
        [*SUMMARIES.values(), *POSITIONS.values()],
        analysis_files,
        document_sources,
        design=DESIGN,
        code=code("extended_documents.py"),
    output:
        listed_keys=f"{EXTENDED}/latex/keys.csv",
        linked=f"{EXTENDED}/.report-without-pictures.html",
        pages=directory(f"{EXTENDED}/report"),
    log:
        "logs/{study}/extended/documents.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1200),
        runtime=doubling(10),
    script:
        "../scripts/extended_documents.py"


use rule report as extended_report with:
    input:
        f"{EXTENDED}/figures",
        figure_files,
        subject_figure_files,
        linked=rules.extended_documents.output.linked,
        pages=rules.extended_documents.output.pages,
        code=code("report.py"),
    output:
        f"{EXTENDED}/report.html",
    log:
        "logs/{study}/extended/report.log",


use rule manuscript as extended_manuscript with:
    input:
        f"{EXTENDED}/figures",
        figure_files,
        authors_work,
        listed_keys=rules.extended_documents.output.listed_keys,
        code=code("manuscript.py"),
    output:
        pdf=f"{EXTENDED}/manuscript.pdf",
        zip=f"{EXTENDED}/manuscript.zip",
    log:
        "logs/{study}/extended/manuscript.log",


rule extended_listing:
    input:
        extended_files,
    output:
        update(f"{EXTENDED}/files.txt"),
    log:
        "logs/{study}/extended/listing.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=100,
        runtime=5,
    script:
        "../scripts/listing.py"
