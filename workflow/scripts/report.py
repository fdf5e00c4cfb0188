from pathlib import Path

from searchfit.documents.pictures import with_pictures
from searchfit.files import write_text
from searchfit.pipeline.jobs import running

with running(snakemake):
    report = Path(snakemake.output[0])
    linked = Path(snakemake.input.linked).read_text("utf-8")
    write_text(report, with_pictures(linked, report.parent))
