from pathlib import Path

from searchfit.analyses.draft import document
from searchfit.analyses.extended.section import section
from searchfit.analyses.results import Results
from searchfit.documents.html import linked_report
from searchfit.documents.latex import write_latex
from searchfit.files import write_text
from searchfit.pipeline.jobs import running

with running(snakemake):
    report = Path(snakemake.output.pages).with_suffix(".html")
    results = Results.load(Path(snakemake.input.design).parent)
    whole = document(results, further=[section(report.parent)])
    write_latex(whole, report.parent)
    write_text(snakemake.output.linked, linked_report(whole, report))
