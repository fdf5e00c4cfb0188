from searchfit.fitting.result import Fit
from searchfit.inference.summary import summarise
from searchfit.observer.plugins import load_plugins
from searchfit.pipeline.jobs import running
from searchfit.tables import read_table, write_table

with running(snakemake):
    load_plugins(snakemake.params.plugins)
    fits = [Fit.load(path) for path in snakemake.params.fits]
    tables = summarise(read_table(snakemake.input.trials), fits, snakemake.params.pieces)
    for name, path in snakemake.output.items():
        write_table(tables[name], path)
