from pathlib import Path

from searchfit.papers.nicholson_prinz.bridge.comparison import bridge_tables
from searchfit.pipeline.jobs import running
from searchfit.tables import write_table

with running(snakemake):
    studies = [Path(trials).parent for trials in snakemake.input.trials]
    for name, table in bridge_tables(studies, **snakemake.params).items():
        write_table(table, snakemake.output[name])
