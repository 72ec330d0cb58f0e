# Applies to every run and overrides --profile, so it holds nothing about where jobs run.
# `code` is left out: each job's params hold a hash of its code that ignores comments and dates.
rerun-triggers: [mtime, params, input, software-env]
rerun-incomplete: true
# A result with a new date and the same bytes reruns nothing, whatever its size.
max-checksum-file-size: 100GB
show-failed-logs: true
scheduler: greedy # the default starts a solver for each choice, and chooses no better here
