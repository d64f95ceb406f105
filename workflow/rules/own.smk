from bigmost.studies.own.study import READ_ITEMS

OWN = EXPERIMENT.studies["own"]


rule read_items:
    """Read a CSV of your own images, sentences and answers."""
    output:
        examples=paths.EXAMPLES,
    log:
        "<experiment>/logs/read_items/{pool}.log",
    wildcard_constraints:
        pool=match_function("pool", READ_ITEMS),
    localrule: True
    conda:
        "../../envs/data.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    params:
        function=READ_ITEMS,
        path=get_spec_value("values.path"),
        seed=get_spec_value("values.seed"),
        sources=get_spec_value("sources"),
    script:
        "../scripts/write_pool.py"


rule own_table:
    """Compute each model's accuracy on your test items."""
    input:
        predictions=require_files(list_predictions(OWN.runs), "the target own needs own.items"),
    output:
        table=add_to_report("<experiment>/own/models.csv"),
        claims="<experiment>/own/claims.csv",
        text="<experiment>/own/models.md",
    log:
        "<experiment>/logs/own_table.log",
    localrule: True
    conda:
        "../../envs/report.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    params:
        function="bigmost.analysis.accuracy:compute_tables",
        caption="Accuracy on your test items. " + describe_preset(CONFIG, "own"),
        preset=CONFIG.preset,
    script:
        "../scripts/write_tables.py"


rule own:
    """Build the table of your own images."""
    input:
        rules.own_table.output,
        rules.record_config.output,
