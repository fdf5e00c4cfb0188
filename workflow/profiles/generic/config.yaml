# `--profile generic`, filled in for PBS. docs/cluster.md says what a site changes.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  qsub -V -j oe -o logs
  -l select=1:ncpus={threads}:mem={resources.mem_mb}mb:ngpus={resources.gpu}
  -l walltime=$(({resources.runtime} * 60))
cluster-generic-cancel-cmd: qdel
default-resources: {gpu: 0}
jobs: 100
local-cores: 2
latency-wait: 30
# Each retry asks for twice the memory and time.
retries: 2
