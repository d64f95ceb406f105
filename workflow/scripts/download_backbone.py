from bigmost.runtime.job import run_job
from bigmost.vision.download import download_backbone

with run_job(snakemake):
    download_backbone(snakemake.wildcards.backbone, snakemake.output.weights)
