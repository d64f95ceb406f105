# Set the account and partitions under `slurm:` in config/config.yaml, not here.
executor: slurm
jobs: 64
local-cores: 2
# A job that is cancelled, pre-empted or out of memory or time is sent again, with more of both.
retries: 3
latency-wait: 60
# Unlike sacct, this works on clusters that keep no accounts.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 5
