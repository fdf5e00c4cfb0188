from snakemake.utils import min_version

from searchfit.pipeline.jobs import spare_the_collector

min_version("9.27")

spare_the_collector()


include: "workflow/helpers/common.smk"
include: "workflow/helpers/jobs.smk"
include: "workflow/rules/downloads.smk"
include: "workflow/rules/trials.smk"
include: "workflow/rules/fits.smk"
include: "workflow/rules/analysis.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/manuscript.smk"
include: "workflow/rules/listing.smk"
include: "workflow/rules/provenance.smk"
include: "workflow/rules/extended.smk"
include: "workflow/rules/posterior.smk"


for file in paper_files("rules.smk"):

    include: file


include: "workflow/rules/targets.smk"


# Each study is a target too: the name of its file in config/, or what its paper calls it.
rule default:
    default_target: True
    input:
        default_files,
        default_designs,
