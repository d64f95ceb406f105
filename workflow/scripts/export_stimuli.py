from pathlib import Path

from bigmost.base.tabular import read_parquet, write_csv
from bigmost.runtime.job import call_function, run_job
from bigmost.scenes.export import assign_lists, export_items
from bigmost.scenes.records import read_scenes

with run_job(snakemake):
    params, output = snakemake.params, snakemake.output
    scenes = [read_scenes(path) for path in snakemake.input.scenes]
    items = call_function(params, scenes, [read_parquet(path) for path in snakemake.input.examples])
    table = export_items(zip(scenes, items, strict=True), params.pixels, Path(output.manifest))
    write_csv(table.assign(study=params.study), output.table)
    if params.list_count:
        write_csv(assign_lists(table.reset_index(), params.list_count), output.lists)
