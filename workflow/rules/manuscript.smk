# The report and the PDF of a study. Their text is written while the figures are drawn.


include: "../helpers/manuscript.smk"


# The LaTeX beside the index is no output, because Snakemake would delete an edited file unseen.
rule documents:
    input:
        analysis_files,
        document_sources,
        design=DESIGN,
        code=code("documents.py"),
    output:
        listed_keys=KEYS,
        linked="results/{study}/.report-without-pictures.html",
        pages=directory("results/{study}/report"),
    log:
        "logs/{study}/documents.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1200),
        runtime=doubling(10),
    params:
        writing=WRITING,
    script:
        "../scripts/documents.py"


rule report:
    input:
        figure_files,
        subject_figure_files,
        linked=rules.documents.output.linked,
        pages=rules.documents.output.pages,
        code=code("report.py"),
    output:
        REPORT,
    log:
        "logs/{study}/report.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(400),
        runtime=doubling(5),
    script:
        "../scripts/report.py"


rule manuscript:
    input:
        figure_files,
        authors_work,
        listed_keys=KEYS,
        code=code("manuscript.py"),
    output:
        pdf="results/{study}/manuscript.pdf",
        zip="results/{study}/manuscript.zip",
    log:
        "logs/{study}/manuscript.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(800),
        runtime=doubling(10),
    params:
        writing=WRITING,
    script:
        "../scripts/manuscript.py"
