from pathlib import Path

from searchfit.analyses.draft import document
from searchfit.analyses.results import Results
from searchfit.documents.html import linked_report
from searchfit.documents.latex import write_latex
from searchfit.documents.writing import start_manuscript
from searchfit.files import write_text
from searchfit.pipeline.jobs import running

with running(snakemake):
    report = Path(snakemake.output.pages).with_suffix(".html")
    whole = document(Results.load(report.parent))
    write_latex(whole, report.parent)
    write_text(snakemake.output.linked, linked_report(whole, report))
    if whole.manuscript is None:
        start_manuscript(Path(snakemake.params.writing))
