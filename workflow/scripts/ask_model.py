from pathlib import Path

from bigmost.base.files import read_json, write_json
from bigmost.base.tabular import read_parquet, write_csv
from bigmost.runtime.hardware import choose_hardware
from bigmost.runtime.job import call_function, run_job
from bigmost.scenes.records import read_scenes
from bigmost.specs import paths, store
from bigmost.systems import pretrained
from bigmost.systems.hub import fetch_model
from bigmost.systems.loading import load_model
from bigmost.systems.scorer import Scorer

with run_job(snakemake):
    files, params, options = snakemake.input, snakemake.params, snakemake.params.options
    store.exit_if_complete(entry := Path(snakemake.output.checksums).parent)
    commit = read_json(files.download[0])["commit"] if files.download else None
    directory = (
        fetch_model(options.model, commit, options.trust_remote_code)
        if commit
        else Path(options.model)
    )
    hardware = choose_hardware(snakemake.resources.device, options.dtype)
    scorer = Scorer(*load_model(directory, options, hardware), options.words)

    scenes = read_scenes(files.scenes)
    questions = call_function(params, scenes, read_parquet(files.examples))
    questions = pretrained.select_shard(
        questions, int(snakemake.wildcards.shard), params.shard_count
    )
    image_files = params.image_files and params.image_files.path
    images = pretrained.iterate_images(questions, scenes, image_files, params.pixels)
    checkpoint = entry / paths.SHARD_CHECKPOINT
    answers = pretrained.answer_questions(scorer, options.prompts, questions, images, checkpoint)

    write_csv(answers, entry / paths.SHARD_ANSWERS)
    write_json(pretrained.describe_system(options, commit, hardware), entry / paths.SHARD_RECORD)
    store.write_checksums(entry, [paths.SHARD_ANSWERS, paths.SHARD_RECORD])
    checkpoint.unlink()
