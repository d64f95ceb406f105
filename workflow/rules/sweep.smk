rule sweep_table:
    """Score every model at every combination of the swept values."""
    input:
        results=require_files(
            sorted({path for spec in EXPERIMENT.sweep_specs for path in spec.outputs}),
            "the target sweep needs the config key sweep",
        ),
    output:
        table="<experiment>/sweep.csv",
    log:
        "<experiment>/logs/sweep_table.log",
    localrule: True
    conda:
        "../../envs/report.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    params:
        function="bigmost.experiment.sweep_results:compute_tables",
        points=[point.describe_files() for point in EXPERIMENT.sweep],
        file_digests=[file.digest for file in EXPERIMENT.answer_files],
        preset=CONFIG.preset,
    script:
        "../scripts/write_tables.py"


rule sweep_figure:
    """Plot accuracy against the swept values."""
    input:
        tables=[rules.sweep_table.output.table],
    output:
        figure=list_figure_files("<experiment>/sweep"),
    log:
        "<experiment>/logs/sweep_figure.log",
    localrule: True
    conda:
        "../../envs/report.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    params:
        function="bigmost.experiment.sweep_results:plot_figures",
        swept_keys=list(CONFIG.sweep),
        style=get_figure_style(PRESET_NOTE),
    script:
        "../scripts/plot_figures.py"


rule sweep:
    """Build the table and the figure of the config's `sweep`."""
    input:
        rules.sweep_table.output,
        rules.sweep_figure.output,
        rules.record_config.output,
