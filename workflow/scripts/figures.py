from functools import partial
from pathlib import Path

from searchfit.pipeline.drawing import draw_study, shared_out
from searchfit.pipeline.jobs import running
from searchfit.pipeline.records import write_receipt

# The workers import this file too.
if __name__ == "__main__":
    with running(snakemake):
        draw = partial(draw_study, Path(snakemake.input.design).parent)
        if name := snakemake.wildcards.get("figure"):
            draw([name], for_print=True)
        else:
            files = shared_out(draw, snakemake.params.names, snakemake.threads)
            write_receipt(snakemake.output[0], files)
