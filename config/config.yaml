# Your settings, laid over the preset. README.md in this directory lists every key.
preset: compact

# experiment: my-experiment
# seeds: [0, 1, 2]
# size:
#   settings: [A, H]

# For `snakemake --profile slurm`:
# slurm:
#   account: my-account
#   partition: cpu
#   gpu_partition: gpu
