from bigmost.studies.most import study as most_study

MOST, MOST_NOTE = EXPERIMENT.studies["most"], describe_preset(CONFIG, "most")
MOST_TABLES = ["models", "captions", "controls", "cues", "weber", "claims", "comparisons"]
MOST_TABLES += ["table"] * bool(MOST.config.reference)
MOST_PLOTS = ["training", "quantifiers"] * bool(MOST.runs) + ["ratios"]
MOST_PLOTS += ["systems"] * bool(MOST.answer_tables)
MOST_FIGURES = [f"<experiment>/most/figures/{name}" for name in MOST_PLOTS]


rule most_scenes:
    """Generate the training or validation scenes."""
    output:
        scenes=paths.SCENES,
    log:
        "<experiment>/logs/most_scenes/{pool}.log",
    benchmark:
        "<experiment>/benchmarks/most_scenes/{pool}.tsv"
    wildcard_constraints:
        pool=match_function("pool", most_study.GENERATE_POOL),
    conda:
        "../../envs/data.yaml"
    threads: MACHINE.get_threads("data")
    resources:
        **MACHINE.get_resources("data"),
    params:
        function=most_study.GENERATE_POOL,
        pool=get_spec_value("values.pool"),
        sources=get_spec_value("sources"),
    script:
        "../scripts/write_pool.py"


rule most_captions:
    """Caption them with one training set's quantifiers."""
    input:
        scenes=get_spec_value("pool.scenes"),
    output:
        examples=paths.VARIANT,
    log:
        "<experiment>/logs/most_captions/{pool}/{variant}.log",
    benchmark:
        "<experiment>/benchmarks/most_captions/{pool}/{variant}.tsv"
    wildcard_constraints:
        variant=match_function("variant", most_study.CAPTION_POOL),
    conda:
        "../../envs/data.yaml"
    threads: MACHINE.get_threads("data")
    resources:
        **MACHINE.get_resources("data"),
    params:
        function=most_study.CAPTION_POOL,
        pool=get_spec_value("values.pool"),
        quantifiers=get_spec_value("values.quantifiers"),
        captions_per_scene=get_spec_value("values.each"),
        forms=lambda wildcards: get_spec(wildcards).values.get("forms"),
        sources=get_spec_value("sources"),
    script:
        "../scripts/write_variant.py"


rule most_stimuli:
    """Generate the test sets of every layout, control and ratio."""
    output:
        scenes=paths.SCENES,
        examples=paths.EXAMPLES,
    log:
        "<experiment>/logs/most_stimuli/{pool}.log",
    benchmark:
        "<experiment>/benchmarks/most_stimuli/{pool}.tsv"
    wildcard_constraints:
        pool=match_function("pool", most_study.GENERATE_STIMULI),
    conda:
        "../../envs/data.yaml"
    threads: MACHINE.get_threads("data")
    resources:
        **MACHINE.get_resources("data"),
    params:
        function=most_study.GENERATE_STIMULI,
        stimuli=get_spec_value("values.stimuli"),
        sources=get_spec_value("sources"),
    script:
        "../scripts/write_pool.py"


rule read_shapeworld:
    """Read a directory of ShapeWorld's own files."""
    output:
        scenes=paths.SCENES,
        examples=paths.EXAMPLES,
    log:
        "<experiment>/logs/read_shapeworld/{pool}.log",
    wildcard_constraints:
        pool=match_function("pool", most_study.READ_SHAPEWORLD),
    conda:
        "../../envs/data.yaml"
    threads: MACHINE.get_threads("data")
    resources:
        **MACHINE.get_resources("data"),
    params:
        function=most_study.READ_SHAPEWORLD,
        path=get_spec_value("values.path"),
        sources=get_spec_value("sources"),
    script:
        "../scripts/write_pool.py"


rule most_analyses:
    """Compute the tables, the verdicts, and the numbers of the figures."""
    input:
        predictions=list_predictions(MOST.runs),
        answers=MOST.answer_tables,
        records=[run.record for run in MOST.runs],
        published=list_published_tables("most"),
    output:
        tables=[add_to_report(f"<experiment>/most/{name}.csv") for name in MOST_TABLES],
        text=multiext("<experiment>/most/table", ".md", ".tex") if MOST.config.reference else [],
        systems=list_system_tables(MOST),
        verdict="<experiment>/most/verdict.md",
        figure_tables=[f"{stem}.csv" for stem in MOST_FIGURES],
    log:
        "<experiment>/logs/most_analyses.log",
    localrule: True
    conda:
        "../../envs/report.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    params:
        function="bigmost.studies.most.analyses:compute_tables",
        reference=MOST.config.reference,
        judged_models=MOST.list_judged_models(),
        ratios=MOST.config.ratios,
        note=MOST_NOTE,
        preset=CONFIG.preset,
    script:
        "../scripts/write_tables.py"


rule most_figures:
    """Plot the training curves, and accuracy by quantifier and by ratio."""
    input:
        tables=[*rules.most_analyses.output.figure_tables, "<experiment>/most/weber.csv"],
    output:
        figures=list_figure_files(*MOST_FIGURES),
    log:
        "<experiment>/logs/most_figures.log",
    localrule: True
    conda:
        "../../envs/report.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    params:
        function="bigmost.studies.most.figures:plot_figures",
        reference=MOST.config.reference,
        style=get_figure_style(MOST_NOTE),
    script:
        "../scripts/plot_figures.py"


rule stimuli_sheet:
    """Plot a sheet of example stimuli."""
    input:
        scenes=MOST.stimuli_pool.scenes,
        examples=MOST.stimuli_pool.examples,
    output:
        table="<experiment>/most/figures/stimuli.csv",
        figure=list_figure_files("<experiment>/most/figures/stimuli"),
    log:
        "<experiment>/logs/stimuli_sheet.log",
    localrule: True
    conda:
        "../../envs/report.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    params:
        function="bigmost.studies.most.figures:plot_sheet",
        style=get_figure_style(PRESET_NOTE),
    script:
        "../scripts/plot_examples.py"


rule most_export:
    """Export the test items as PNG files with a CSV."""
    input:
        scenes=[MOST.stimuli_pool.scenes],
        examples=[MOST.stimuli_pool.examples],
    output:
        table="<experiment>/most/stimuli.csv",
        lists="<experiment>/most/lists.csv" if MOST.config.export.lists else [],
        manifest=update("<experiment>/most/stimuli/.images.json"),
    log:
        "<experiment>/logs/most_export.log",
    conda:
        "../../envs/data.yaml"
    threads: MACHINE.get_threads("data")
    resources:
        **MACHINE.get_resources("data"),
    params:
        function="bigmost.studies.most.questions:list_export_items",
        study="most",
        pixels=MOST.config.export.pixels,
        item_count=MOST.config.export.items,
        list_count=MOST.config.export.lists,
    script:
        "../scripts/export_stimuli.py"


rule most:
    """Build every result of the 'most' study."""
    input:
        rules.most_analyses.output,
        rules.most_figures.output,
        rules.stimuli_sheet.output,
        rules.record_config.output,
