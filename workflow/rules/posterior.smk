# The `posterior` target. Like `extended`, it has a folder of its own, with its own copies of the
# manuscript and the report. Only tables/posterior.csv lies outside.


include: "../helpers/posterior.smk"


rule posterior_chain:
    input:
        trials=TRIALS,
        code=code("posterior_chain.py"),
    output:
        CHAIN,
    log:
        "logs/{study}/posterior/model-{model}/chain-{chain}.log",
    wildcard_constraints:
        model="[^/]+",
        chain=r"\d+",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1200),
        runtime=doubling(120),
    params:
        options=hierarchy_options,
        sampling=sampling_options,
        plugins=sampled_plugins,
    script:
        "../scripts/posterior_chain.py"


# It continues the chains until they have converged.
rule posterior_model:
    input:
        trials=TRIALS,
        chains=chains_of,
        code=code("posterior_model.py"),
    output:
        MODEL_TABLES,
        draws=DRAWS,
    log:
        "logs/{study}/posterior/model-{model}/gather.log",
    wildcard_constraints:
        model="[^/]+",
    conda:
        ENVIRONMENT
    threads: lambda wildcards: posterior_settings(wildcards).chains
    resources:
        mem_mb=lambda wildcards, threads, attempt: (1200 + 600 * threads) * 2 ** (attempt - 1),
        runtime=doubling(240),
    params:
        options=hierarchy_options,
        sampling=sampling_options,
        plugins=sampled_plugins,
        with_loo=lambda wildcards: len(posterior_models(wildcards)) > 1,
    script:
        "../scripts/posterior_model.py"


rule posterior_tables:
    input:
        draws=of_each_model(DRAWS),
        tables=of_each_model(MODEL_TABLES),
        code=code("posterior_tables.py"),
    output:
        **POSTERIOR_TABLES,
        beside_the_fits=table("posterior"),
    log:
        "logs/{study}/posterior/tables.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1200),
        runtime=doubling(10),
    params:
        models=posterior_models,
    script:
        "../scripts/posterior_tables.py"


rule posterior_figures:
    input:
        list(POSTERIOR_TABLES.values()),
        design=DESIGN,
        code=code("posterior_figures.py"),
    output:
        directory(f"{POSTERIOR}/figures"),
    log:
        "logs/{study}/posterior/figures.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1200),
        runtime=doubling(10),
    script:
        "../scripts/posterior_figures.py"


rule posterior_documents:
    input:
        [*POSTERIOR_TABLES.values(), f"{POSTERIOR}/figures"],
        analysis_files,
        figure_files,
        subject_figure_files,
        document_sources,
        design=DESIGN,
        code=code("posterior_documents.py"),
    output:
        listed_keys=f"{POSTERIOR}/latex/keys.csv",
        report=f"{POSTERIOR}/report.html",
        pages=directory(f"{POSTERIOR}/report"),
    log:
        "logs/{study}/posterior/documents.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1200),
        runtime=doubling(10),
    script:
        "../scripts/posterior_documents.py"


use rule manuscript as posterior_manuscript with:
    input:
        f"{POSTERIOR}/figures",
        figure_files,
        authors_work,
        listed_keys=rules.posterior_documents.output.listed_keys,
        code=code("manuscript.py"),
    output:
        pdf=f"{POSTERIOR}/manuscript.pdf",
        zip=f"{POSTERIOR}/manuscript.zip",
    log:
        "logs/{study}/posterior/manuscript.log",


use rule extended_listing as posterior_listing with:
    input:
        posterior_outputs,
    output:
        update(f"{POSTERIOR}/files.txt"),
    log:
        "logs/{study}/posterior/listing.log",
