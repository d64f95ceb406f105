from pathlib import Path

from bigmost.analysis.predictions import read_records
from bigmost.base.files import write_text
from bigmost.experiment.report.browser import sample_browser_items
from bigmost.experiment.report.page import render_report
from bigmost.runtime.job import run_job

with run_job(snakemake):
    files, params, page = snakemake.input, snakemake.params, Path(snakemake.output.page)
    records = read_records(files.records)
    items = sample_browser_items(params.browsed, records)
    results = [*files.results, *files.sweep]
    text = render_report(
        page.parent,
        results,
        records,
        items,
        params.config,
        params.titles,
        params.note,
        params.changed_keys,
    )
    write_text(text, page)
