# Snakemake loads this unasked, through the link profiles/ beside the Snakefile.
scheduler: greedy
rerun-incomplete: true
# A table that is written again with the same content should rerun nothing.
max-checksum-file-size: 1GB
quiet: [rules, host]
# A subject who cannot be fitted should not cost the others their fits.
keep-going: true
# The scheduler weighs every waiting job each time that one ends, which is slow for thousands.
scheduler-subsample: 50
# The rule `fit` only waits for a worker process, so it needs no Snakemake process of its own.
force-use-threads: true
