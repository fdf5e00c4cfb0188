# The tables of curves, statistics and theory, and the audit of the paper.


include: "../helpers/analysis.smk"


rule behaviour:
    input:
        trials=TRIALS,
        code=code("behaviour.py"),
    output:
        **named_tables(["curves", *FACTOR_TABLES]),
    log:
        "logs/{study}/behaviour.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1200),
        runtime=doubling(15),
    script:
        "../scripts/behaviour.py"


rule model_curves:
    input:
        trials=TRIALS,
        fits=table("fits"),
        code=code("model_curves.py"),
    output:
        table("model_curves"),
    log:
        "logs/{study}/model_curves.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1200),
        runtime=doubling(15),
    script:
        "../scripts/model_curves.py"


rule statistics:
    input:
        **named_tables(["curves", "regressions", "fits"]),
        code=code("statistical_tests.py"),
    output:
        **named_tables(STATISTICS_TABLES),
    log:
        "logs/{study}/statistics.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(800),
        runtime=doubling(5),
    params:
        baseline=lambda wildcards: STUDIES[wildcards.study].models[0],
        fixed=lambda wildcards: sorted(STUDIES[wildcards.study].fitting.fixed),
    script:
        "../scripts/statistical_tests.py"


rule recovery:
    input:
        **named_tables(["fits", "true_parameters"]),
        code=code("recovery.py"),
    output:
        table("recovery"),
    log:
        "logs/{study}/recovery.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(800),
        runtime=doubling(5),
    script:
        "../scripts/recovery.py"


rule theory:
    input:
        code=code("theory.py"),
    output:
        **named_tables(THEORY_TABLES),
    log:
        "logs/{study}/theory.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1200),
        runtime=doubling(5),
    script:
        "../scripts/theory.py"


rule audit:
    input:
        **named_tables(AUDITED_TABLES),
        trials=TRIALS,
        published=authors_file("nll_params_best_all.mat"),
        code=code("audit.py"),
    output:
        **named_tables(AUDIT_TABLES),
    log:
        "logs/{study}/audit.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1200),
        runtime=doubling(10),
    params:
        tables=AUDITED_TABLES,
    script:
        "../scripts/audit.py"
