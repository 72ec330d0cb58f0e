# PBS, SGE or LSF. Set CHAINLAB_SCHEDULER, and CHAINLAB_SUBMIT_ARGS for a queue: docs/clusters.md.
executor: cluster-generic
cluster-generic-submit-cmd: chainlab-submit
cluster-generic-status-cmd: chainlab-status
cluster-generic-cancel-cmd: chainlab-cancel
seconds-between-status-checks: 5 # these read files; the scheduler is asked less often
jobs: 50 # in the queue at once
cores: 1 # a batch runs its jobs one after another on one core
local-cores: 2 # for downloads, tables and figures, which stay on the submitting host
retries: 2 # each with twice the memory and time
latency-wait: 60
# Small jobs are submitted in batches of this many.
group-components: {data: 10, topk: 10, lamp: 10, inversion: 10}
