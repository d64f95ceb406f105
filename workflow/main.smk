include: "rules/snakemake_internals.smk"
include: "rules/common.smk"
include: "rules/data.smk"
include: "rules/training.smk"
include: "rules/systems.smk"


rule record_config:
    """Save the resolved config, which --configfile can read."""
    output:
        config="<experiment>/config.yaml",
        used_paths=f"<experiment>/{paths.USED_PATHS}",
    log:
        "<experiment>/logs/record_config.log",
    localrule: True
    conda:
        "../envs/data.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    params:
        config=EXPERIMENT.record,
        used_paths=sorted(path for spec in EXPERIMENT.specs.values() for path in spec.outputs),
    script:
        "scripts/record_config.py"


for study_name in EXPERIMENT.studies:

    include: f"rules/{study_name}.smk"


include: "rules/sweep.smk"


rule stimuli:
    """Export the test items of the studies in `studies`, as PNG files with a CSV."""
    input:
        [
            getattr(rules, f"{name}_export").output
            for name in CONFIG.studies
            if rules.has(f"{name}_export")
        ],


rule report:
    """Build the studies in `studies`, and one page with their findings, tables and figures."""
    input:
        results=[getattr(rules, name).input for name in CONFIG.studies],
        sweep=rules.sweep.input if EXPERIMENT.sweep else [],
        records=[run.record for run in EXPERIMENT.reported_runs],
        images=[images.path for images, _ in EXPERIMENT.browsed.values()],
        predictions=[path for _, files in EXPERIMENT.browsed.values() for path in files],
        page_sources=ancient(list_report_sources()),
    output:
        page="<experiment>/report.html",
    log:
        "<experiment>/logs/report.log",
    localrule: True
    conda:
        "../envs/report.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    params:
        browsed={name: (images.path, files) for name, (images, files) in EXPERIMENT.browsed.items()},
        config=CONFIG.model_dump(mode="json"),
        titles={name: EXPERIMENT.studies[name].title for name in CONFIG.studies},
        note=PRESET_NOTE,
        changed_keys=list_changed_keys(CONFIG),
    script:
        "scripts/report.py"


control_jobs(EXPERIMENT)


onstart:
    with exit_on_input_error():
        jobs = list_scheduled_jobs()
        specs = {
            job: EXPERIMENT.find_spec(wildcards) for job, (_, wildcards, _) in jobs.items()
        }
        preflight.lock_project()
        preflight.check_disk(list(filter(None, specs.values())))
        EXPERIMENT.check_inputs()
    if SHOWS_STATUS:
        tasks = {job: Task(*jobs[job], spec and spec.work) for job, spec in specs.items()}
        show_status(Status(tasks), logger)


onsuccess:
    print_results(EXPERIMENT, list_dag_outputs())
