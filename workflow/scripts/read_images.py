from bigmost.base.tabular import read_parquet
from bigmost.runtime.job import run_job
from bigmost.vision.image_files import read_images
from bigmost.vision.store import write_array

with run_job(snakemake):
    names = read_parquet(snakemake.input.examples)["picture"].unique()
    images = read_images(snakemake.params.image_files.path, names, snakemake.params.pixels)
    write_array(images, len(names), snakemake.output.images)
