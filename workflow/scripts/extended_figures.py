from functools import partial
from pathlib import Path

from searchfit.analyses.extended.figures import NAMES, draw
from searchfit.pipeline.drawing import shared_out
from searchfit.pipeline.jobs import running

# The workers import this file too.
if __name__ == "__main__":
    with running(snakemake):
        shared_out(partial(draw, Path(snakemake.output[0]).parent), NAMES, snakemake.threads)
