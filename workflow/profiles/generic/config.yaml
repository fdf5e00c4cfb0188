# `--profile generic`, filled in for PBS. docs/cluster.md says what a site changes.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  qsub -V -j oe -o logs
  -l select=1:ncpus={threads}:mem={resources.mem_mb}mb:ngpus={resources.gpu}
  -l walltime=$(({resources.runtime} * 60))
cluster-generic-cancel-cmd: qdel
default-resources:
  gpu: 0
# The rest is explained in the Slurm profile.
jobs: 100
cores: 1
local-cores: 2
latency-wait: 30
retries: 2
group-components:
  fits: 8
  family_fits: 4
