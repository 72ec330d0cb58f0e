# Slurm. Account, partition and QoS go on the command line or in a second profile: docs/clusters.md.
executor: cluster-generic
cluster-generic-submit-cmd: chainlab-submit --scheduler slurm
cluster-generic-status-cmd: chainlab-status
cluster-generic-cancel-cmd: chainlab-cancel
seconds-between-status-checks: 5 # these read files; the scheduler is asked less often
jobs: 50 # in the queue at once
cores: 1 # for each job
local-cores: 2 # for downloads, tables and figures, which stay on the submitting host
retries: 2 # each with twice the memory and time
latency-wait: 60
