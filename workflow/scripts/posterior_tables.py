from pathlib import Path

from searchfit.pipeline.jobs import running
from searchfit.pipeline.posterior_steps import gathered
from searchfit.tables import write_table

with running(snakemake):
    folders = [Path(draws).parent for draws in snakemake.input.draws]
    tables = gathered(dict(zip(snakemake.params.models, folders, strict=True)))
    tables["beside_the_fits"] = tables["summary"]
    for name, path in snakemake.output.items():
        write_table(tables[name], path)
