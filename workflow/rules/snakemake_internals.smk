# Every use of Snakemake's private API. pyproject.toml pins its minor version for this file.

import inspect
import os
import sys
from functools import partial
from pathlib import Path

import snakemake_executor_plugin_slurm as slurm_plugin
from snakemake import benchmark as snakemake_benchmark
from snakemake import script as snakemake_script
from snakemake.common.configfile import load_configfile
from snakemake.utils import update_config

from bigmost.base.errors import exit_on_input_error
from bigmost.experiment.changes import find_differences
from bigmost.experiment.summaries import SummaryKeys
from bigmost.runtime.isolation import link_package

IS_MAIN_PROCESS = workflow.is_main_process
SHOWS_STATUS = not (workflow.output_settings.quiet or workflow.output_settings.verbose)
EARLIER_RULES = {id(proxy.rule) for proxy in rules._rules.values()}

if workflow.modifier.path_modifier.prefix or workflow.modifier.path_modifier.modifies_prefixes:
    sys.exit("error: bigmost writes to results/, so its module takes no `prefix`")

# By default, a job's memory is sampled twice a second, which takes a tenth of a core.
snakemake_benchmark.BENCHMARK_INTERVAL_SHORT = 5

# By default, jobs inherit this process's sys.path, and conda jobs would import the host's packages.
snakemake_script.get_snakemake_searchpaths = lambda: [link_package()]


async def query_job_status(*arguments):
    """Report a pre-empted job as cancelled. The plugin would wait for SLURM to requeue it."""
    statuses, seconds = await slurm_plugin.job_status_query.query_job_status(*arguments)
    for job, status in (statuses or {}).items():
        statuses[job] = status.replace("PREEMPTED", "CANCELLED")
    return statuses, seconds


slurm_plugin.query_job_status = query_job_status


def is_cluster_run():
    """Snakemake gives a workflow its executor only after parsing it, so ask the command line."""
    for frame in inspect.stack(context=0):
        if frame.function == "args_to_api" and IS_MAIN_PROCESS:
            return not frame.frame.f_locals["executor_plugin"].common_settings.local_exec
    return workflow.remote_exec or workflow.resource_settings.nodes is not None


def get_config_layers():
    """Return the config files, and the values that override them.

    The files are parsed again, because Snakemake's YAML loader reads 7:8 as 428.
    """
    if workflow.modifier.skip_configfile:  # a module with `config:`
        return [], config
    command_line = workflow.config_settings
    files = [*workflow.configfiles[len(command_line.configfiles) :], *command_line.configfiles]
    loaded, overrides = {}, {}
    for path in files:
        update_config(loaded, load_configfile(path))
    update_config(loaded, command_line.config)
    update_config(overrides, command_line.config)
    if isinstance(overrides.get("experiment"), int | float):  # Snakemake reads 007 as 7
        typed = dict(entry.split("=", 1) for entry in command_line.config_args)
        overrides["experiment"] = typed["experiment"]
    update_config(overrides, find_differences(config, loaded))  # assignments in the Snakefile
    return [*Path("config").glob("config.yaml"), *files], overrides


def limit_resources(limits):
    for resource, limit in limits.items():
        requested = workflow.global_resources.get(resource).value
        if requested is None or (resource == "_cores" and requested > limit):
            workflow.register_resource(resource, limit)


def force_outputs(outputs):
    """Schedule a job whatever the mtimes and metadata say. Return no input files."""
    workflow.dag.forcefiles.update(outputs)
    return []


def control_keyed_job(patterns, wildcards):
    """An input function that hides a finished job, and forces an unfinished one of the store.

    Snakemake treats an existing file as a source if its job has a missing input. So no rerun trigger
    can delete that file, or remake what it was made from. Graphs and reports still show the job.
    """
    spec = get_spec(wildcards)
    outputs = [pattern.format(**wildcards) for pattern in patterns]
    with exit_on_input_error():
        is_finished = spec.is_finished() if spec.is_durable else all(map(os.path.exists, outputs))
    if not is_finished:
        return force_outputs(outputs if spec.is_durable else [])
    is_target = not workflow.dag.targetfiles.isdisjoint(outputs)
    is_executing = IS_MAIN_PROCESS and workflow.execution_settings
    return "already finished" if is_executing and spec.has_keyed_path and not is_target else []


def control_summary_job(summary, wildcards):
    return force_outputs([] if summary.is_finished() else summary.outputs)


def control_jobs(experiment):
    """Make each job of bigmost's rules run if its result is missing or has another key."""
    keys = SummaryKeys(experiment)
    for name, proxy in rules._rules.items():
        definition = proxy.rule
        if id(definition) in EARLIER_RULES or not definition.script:
            continue
        outputs = list(map(str, proxy.output))
        if definition.has_wildcards():
            definition.set_input(partial(control_keyed_job, outputs))
            continue
        inputs = [
            str(path)
            for path in definition.input
            if isinstance(path, str) and not path.is_callable()
        ]
        script = Path(definition.basedir.get_path_or_uri(secret_free=True), definition.script)
        with exit_on_input_error():
            summary = keys.add_rule(name, script.resolve(), inputs, proxy.params, outputs)
        definition.set_input(partial(control_summary_job, summary))
        definition.set_output(key_file=summary.key_file)
        definition.set_params(key=summary.key)


def list_scheduled_jobs():
    """Return, by job id, the rule, wildcards and log of each job that will run."""
    return {
        workflow.dag.jobid(job): (job.rule.name, job.wildcards_dict, next(iter(job.log), None))
        for job in workflow.dag.needrun_jobs()
    }


def list_dag_outputs():
    return {str(path) for job in workflow.dag.jobs for path in job.output}
