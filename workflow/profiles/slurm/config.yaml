# `--profile slurm`. docs/cluster.md says what a site adds.
executor: slurm
jobs: 100
# The most CPUs that one job asks for. A group would otherwise ask for one per member, though the
# plugin runs its members in turn.
cores: 1
local-cores: 2
latency-wait: 30
# Each retry asks for twice the memory and time.
retries: 2
# A fit takes less time than its job would take to start, so fits share a job. A component is a
# subject's models in one condition and task.
group-components:
  fits: 8
  family_fits: 4
slurm-init-seconds-before-status-checks: 10
