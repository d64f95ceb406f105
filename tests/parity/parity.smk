from bigmost.studies.parity.study import GENERATE_POOL


rule parity_scenes:
    output:
        scenes=paths.SCENES,
        examples=paths.EXAMPLES,
    log:
        "<experiment>/logs/parity_scenes/{pool}.log",
    wildcard_constraints:
        pool=match_function("pool", GENERATE_POOL),
    params:
        function=GENERATE_POOL,
        seed=get_spec_value("values.seed"),
        split=get_spec_value("values.split"),
        scene_count=get_spec_value("values.scene_count"),
        sources=get_spec_value("sources"),
    script:
        "../scripts/write_pool.py"


rule parity_table:
    input:
        predictions=list_predictions(EXPERIMENT.studies["parity"].runs),
    output:
        table="<experiment>/parity/models.csv",
        text="<experiment>/parity/models.md",
    log:
        "<experiment>/logs/parity_table.log",
    params:
        function="bigmost.analysis.accuracy:compute_tables",
        caption="Accuracy on odd and even.",
        preset=CONFIG.preset,
    script:
        "../scripts/write_tables.py"


rule parity:
    input:
        rules.parity_table.output,
        rules.record_config.output,
