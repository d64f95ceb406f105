from bigmost.studies.size import data as size_data
from bigmost.studies.size.study import TABLE1_TESTS

SIZE, SIZE_NOTE = EXPERIMENT.studies["size"], describe_preset(CONFIG, "size")
SIZE_TABLES = ["scores", "models", "controls", "intervals", "differences", "strategy", "claims"]
SIZE_TABLES += ["comparisons"] + ["mutual_exclusivity"] * bool(SIZE.answer_tables)
SIZE_TABLES += ["no_adjective"] * bool(SIZE.table1_runs)
SIZE_FIGURES = ["models"] + ["distance"] * bool(SIZE.config.reference or SIZE.answer_tables)
SIZE_FIGURES += ["systems"] * bool(SIZE.answer_tables)
SIZE_FIGURES += ["figure3", "figure4"] * SIZE.has_sentence_states
SIZE_FIGURES += ["figure5"] * bool(SIZE.table1_runs) + ["compositional"] * bool(
    SIZE.partial_settings
)


rule size_scenes:
    """Generate one split: its scenes, with a sentence for each."""
    output:
        scenes=paths.SCENES,
        examples=paths.EXAMPLES,
    log:
        "<experiment>/logs/size_scenes/{pool}.log",
    benchmark:
        "<experiment>/benchmarks/size_scenes/{pool}.tsv"
    wildcard_constraints:
        pool=match_function("pool", size_data.GENERATE_SPLIT),
    conda:
        "../../envs/data.yaml"
    threads: MACHINE.get_threads("data")
    resources:
        **MACHINE.get_resources("data"),
    params:
        function=size_data.GENERATE_SPLIT,
        split=get_spec_value("values.split"),
        sources=get_spec_value("sources"),
    script:
        "../scripts/write_pool.py"


rule size_setting:
    """Flip the adjective and answer of a setting's percentage of items."""
    input:
        examples=get_spec_value("pool.examples"),
    output:
        examples=paths.VARIANT,
    log:
        "<experiment>/logs/size_setting/{pool}/{variant}.log",
    wildcard_constraints:
        variant=match_function("variant", size_data.APPLY_SETTING),
    localrule: True
    conda:
        "../../envs/data.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    params:
        function=size_data.APPLY_SETTING,
        setting=get_spec_value("values.setting"),
        seed=get_spec_value("values.seed"),
        stream=get_spec_value("values.stream"),
        sources=get_spec_value("sources"),
    script:
        "../scripts/write_variant.py"


rule size_probe:
    """Swap or drop the adjective of every test item."""
    input:
        examples=get_spec_value("pool.examples"),
    output:
        examples=paths.VARIANT,
    log:
        "<experiment>/logs/size_probe/{pool}/{variant}.log",
    wildcard_constraints:
        variant=match_function("variant", size_data.APPLY_PROBE),
    localrule: True
    conda:
        "../../envs/data.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    params:
        function=size_data.APPLY_PROBE,
        probe=get_spec_value("values.probe"),
        sources=get_spec_value("sources"),
    script:
        "../scripts/write_variant.py"


rule read_malevic:
    """Read one split of the released data."""
    output:
        scenes=paths.SCENES,
        examples=paths.EXAMPLES,
    log:
        "<experiment>/logs/read_malevic/{pool}.log",
    wildcard_constraints:
        pool=match_function("pool", size_data.READ_SPLIT),
    conda:
        "../../envs/data.yaml"
    threads: MACHINE.get_threads("data")
    resources:
        **MACHINE.get_resources("data"),
    params:
        function=size_data.READ_SPLIT,
        task_directory=get_spec_value("values.directory"),
        name=get_spec_value("values.name"),
        sources=get_spec_value("sources"),
    script:
        "../scripts/write_pool.py"


rule read_malevic_setting:
    """Read the authors' B–H version of a split."""
    input:
        examples=get_spec_value("pool.examples"),
    output:
        examples=paths.VARIANT,
    log:
        "<experiment>/logs/read_malevic_setting/{pool}/{variant}.log",
    wildcard_constraints:
        variant=match_function("variant", size_data.READ_SETTING),
    localrule: True
    conda:
        "../../envs/data.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    params:
        function=size_data.READ_SETTING,
        path=get_spec_value("values.path"),
        percent=get_spec_value("values.percent"),
        sources=get_spec_value("sources"),
    script:
        "../scripts/write_variant.py"


rule read_people:
    """Read the items that people judged."""
    output:
        scenes=paths.SCENES,
        examples=paths.EXAMPLES,
    log:
        "<experiment>/logs/read_people/{pool}.log",
    wildcard_constraints:
        pool=match_function("pool", size_data.READ_PEOPLE),
    localrule: True
    conda:
        "../../envs/data.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    params:
        function=size_data.READ_PEOPLE,
        directory=get_spec_value("values.directory"),
        sources=get_spec_value("sources"),
    script:
        "../scripts/write_pool.py"


rule size_table1:
    """Compute Table 1, beside the published one."""
    input:
        predictions=require_files(
            list_predictions(SIZE.table1_runs, TABLE1_TESTS),
            "Table 1 needs size.reference_model in size.models, and one of the settings A–H or 16K",
        ),
        published=list_published_tables("size"),
    output:
        table=add_to_report("<experiment>/size/table1.csv"),
        text=multiext("<experiment>/size/table1", ".md", ".tex"),
        figure_table="<experiment>/size/figures/figure2.csv",
    log:
        "<experiment>/logs/size_table1.log",
    localrule: True
    conda:
        "../../envs/report.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    params:
        function="bigmost.studies.size.table1:compute_tables",
        percents=SIZE.table1_percents,
        note=SIZE_NOTE,
        preset=CONFIG.preset,
    script:
        "../scripts/write_tables.py"


rule figure1:
    """Plot two scenes, each with its original and its swapped sentence."""
    input:
        scenes=SIZE.figure1_pool.scenes,
        examples=SIZE.figure1_pool.examples,
    output:
        table="<experiment>/size/figures/figure1.csv",
        figure=list_figure_files("<experiment>/size/figures/figure1"),
    log:
        "<experiment>/logs/figure1.log",
    localrule: True
    conda:
        "../../envs/report.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    params:
        function="bigmost.studies.size.figures:plot_figure1",
        style=get_figure_style(PRESET_NOTE),
    script:
        "../scripts/plot_examples.py"


rule figure2:
    """Plot Table 1 as curves."""
    input:
        tables=[rules.size_table1.output.figure_table],
    output:
        figure=list_figure_files("<experiment>/size/figures/figure2"),
    log:
        "<experiment>/logs/figure2.log",
    localrule: True
    conda:
        "../../envs/report.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    params:
        function="bigmost.studies.size.figures:plot_figures",
        reference=SIZE.config.reference,
        style=get_figure_style(SIZE_NOTE),
    script:
        "../scripts/plot_figures.py"


if SIZE.has_sentence_states:

    rule sentence_states:
        """Save the GRU's last states for the balanced test, from each setting's best run."""
        input:
            weights=[run.weights for run in SIZE.table1_runs],
            records=[run.record for run in SIZE.table1_runs],
            examples=SIZE.data.test_pools["balanced"].examples,
        output:
            states="<experiment>/size/sentence_states.parquet",
        log:
            "<experiment>/logs/sentence_states.log",
        conda:
            "../../envs/torch.yaml"
        threads: MACHINE.get_threads("evaluate", can_use_gpu=False)
        resources:
            **MACHINE.get_resources("evaluate", can_use_gpu=False),
        script:
            "../scripts/sentence_states.py"


rule size_analyses:
    """Compute the other tables, the verdicts, and the numbers of the other figures."""
    input:
        predictions=list_predictions(SIZE.runs),
        answers=SIZE.answer_tables,
        scenes=[pool.scenes for pool in SIZE.test_pools.values()],
        states=rules.sentence_states.output.states if SIZE.has_sentence_states else [],
        published=list_published_tables("size"),
    output:
        tables=[add_to_report(f"<experiment>/size/{name}.csv") for name in SIZE_TABLES],
        systems=list_system_tables(SIZE),
        verdict="<experiment>/size/verdict.md",
        figure_tables=[f"<experiment>/size/figures/{name}.csv" for name in SIZE_FIGURES],
    log:
        "<experiment>/logs/size_analyses.log",
    localrule: True
    conda:
        "../../envs/report.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    params:
        function="bigmost.studies.size.analyses:compute_tables",
        reference=SIZE.config.reference,
        test_sets=list(SIZE.test_pools),
        table1_settings=list(SIZE.table1_percents),
        partial_settings=SIZE.partial_settings,
        k_mean=SIZE.config.scenes.k_mean,
        title=SIZE.title,
        note=SIZE_NOTE,
        preset=CONFIG.preset,
    script:
        "../scripts/write_tables.py"


rule size_figures:
    """Plot those figures."""
    input:
        tables=rules.size_analyses.output.figure_tables,
    output:
        figures=list_figure_files(*(f"<experiment>/size/figures/{name}" for name in SIZE_FIGURES)),
    log:
        "<experiment>/logs/size_figures.log",
    localrule: True
    conda:
        "../../envs/report.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    params:
        function="bigmost.studies.size.figures:plot_figures",
        reference=SIZE.config.reference,
        systems=list(SIZE.config.get_systems()),
        style=get_figure_style(SIZE_NOTE),
    script:
        "../scripts/plot_figures.py"


if SIZE.attention_run:
    ATTENTION_TEST = SIZE.attention_run.answers.tests["unseen"]

    rule degree_attention:
        """Save the attention of `degree` on a few unseen items."""
        input:
            weights=SIZE.attention_run.weights,
            objects=ATTENTION_TEST.features,
            examples=ATTENTION_TEST.examples,
        output:
            table="<experiment>/size/figures/attention.csv",
        log:
            "<experiment>/logs/degree_attention.log",
        conda:
            "../../envs/torch.yaml"
        threads: MACHINE.get_threads("evaluate", can_use_gpu=False)
        resources:
            **MACHINE.get_resources("evaluate", can_use_gpu=False),
        script:
            "../scripts/degree_attention.py"

    rule attention_figure:
        """Plot that attention."""
        input:
            table=rules.degree_attention.output.table,
            images=ATTENTION_TEST.shards[0].images.path,
        output:
            figure=list_figure_files("<experiment>/size/figures/attention"),
        log:
            "<experiment>/logs/attention_figure.log",
        localrule: True
        conda:
            "../../envs/report.yaml"
        resources:
            **MACHINE.get_resources("summary"),
        params:
            style=get_figure_style(PRESET_NOTE),
        script:
            "../scripts/attention_figure.py"


rule search:
    """Rank the candidates of size.search on validation accuracy."""
    input:
        records=require_files(
            [run.record for run in SIZE.search_runs],
            "the target search needs size.search.settings",
        ),
    output:
        table="<experiment>/size/search.csv",
        winner="<experiment>/size/search_winner.yaml",
    log:
        "<experiment>/logs/search.log",
    localrule: True
    conda:
        "../../envs/report.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    params:
        function="bigmost.studies.size.search:compute_tables",
        preset=CONFIG.preset,
    script:
        "../scripts/write_tables.py"


rule size_export:
    """Export the test items as PNG files with a CSV."""
    input:
        scenes=[pool.scenes for pool in SIZE.data.test_pools.values()],
        examples=[pool.examples for pool in SIZE.data.test_pools.values()],
    output:
        table="<experiment>/size/stimuli.csv",
        lists="<experiment>/size/lists.csv" if SIZE.config.export.lists else [],
        manifest=update("<experiment>/size/stimuli/.images.json"),
    log:
        "<experiment>/logs/size_export.log",
    conda:
        "../../envs/data.yaml"
    threads: MACHINE.get_threads("data")
    resources:
        **MACHINE.get_resources("data"),
    params:
        function="bigmost.studies.size.stimuli:list_export_items",
        study="size",
        pixels=SIZE.config.export.pixels,
        item_count=SIZE.config.export.items,
        list_count=SIZE.config.export.lists,
        test_sets=list(SIZE.data.test_pools),
        k_mean=SIZE.config.scenes.k_mean,
    script:
        "../scripts/export_stimuli.py"


rule table1:
    """Build Table 1 and Figure 2 of the size study."""
    input:
        rules.size_table1.output,
        rules.figure2.output,
        rules.record_config.output,


rule size:
    """Build every result of the size study."""
    input:
        rules.table1.input if SIZE.table1_runs else rules.record_config.output,
        rules.figure1.output,
        rules.size_analyses.output,
        rules.size_figures.output,
        rules.attention_figure.output if SIZE.attention_run else [],
        rules.search.output if SIZE.search_runs else [],
