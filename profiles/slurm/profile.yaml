# Slurm. Account, partition and QoS go on the command line or in a second profile: docs/clusters.md.
executor: slurm
slurm-status-command: squeue # with sacct, a cancelled job hangs Snakemake
slurm-init-seconds-before-status-checks: 5
slurm-logdir: results/logs/cluster
jobs: 50 # in the queue at once
cores: 1 # a batch runs its jobs one after another on one core
local-cores: 2 # for downloads, tables and figures, which stay on the submitting host
retries: 2 # each with twice the memory and time
latency-wait: 60
# Small jobs are submitted in batches of this many.
group-components: {data: 20, topk: 30, lamp: 30, inversion: 30}
