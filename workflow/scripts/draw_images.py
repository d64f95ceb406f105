from bigmost.runtime.job import run_job
from bigmost.scenes.records import read_scenes
from bigmost.scenes.render import render_chunks
from bigmost.vision.store import write_array

with run_job(snakemake):
    scenes = read_scenes(snakemake.input.scenes)
    write_array(
        render_chunks(scenes, snakemake.params.pixels), len(scenes), snakemake.output.images
    )
