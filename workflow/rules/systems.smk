# Sources of answers that are not trained here: pretrained models, and files.


rule download_model:
    """Fetch a pretrained model, on the submitting host: compute nodes are often offline."""
    output:
        commit=paths.HUB_MODEL,
    log:
        "<experiment>/logs/download_model/{hub_model}.log",
    # Before any training, so that a wrong name fails early.
    priority: 1
    localrule: True
    conda:
        "../../envs/data.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    params:
        repository=get_spec_value("repository"),
        revision=get_spec_value("revision"),
        trust_remote_code=get_spec_value("trust_remote_code"),
    script:
        "../scripts/download_model.py"


rule ask_model:
    """Ask a pretrained model one shard of a test's questions. An interrupted job resumes."""
    input:
        scenes=get_spec_value("questions.pool.scenes"),
        examples=get_spec_value("questions.pool.examples"),
        download=get_spec_value("download"),
    output:
        checksums=update(f"{paths.STORED_SHARD}/{paths.CHECKSUMS}"),
    log:
        "<experiment>/logs/ask_model/{study}/{system}/{test}/{key}/{shard}.log",
    benchmark:
        "<experiment>/benchmarks/ask_model/{study}/{system}/{test}/{key}/{shard}.tsv"
    priority: 1
    conda:
        "../../envs/pretrained.yaml"
    threads: MACHINE.get_threads("pretrained")
    resources:
        **MACHINE.get_resources("pretrained"),
    params:
        options=get_spec_value("options"),
        function=get_spec_value("questions.function"),
        test=get_spec_value("questions.test"),
        item_count=get_spec_value("questions.item_count"),
        pixels=get_spec_value("questions.pixels"),
        image_files=get_spec_value("questions.pool.image_files"),
        shard_count=get_spec_value("count"),
        sources=get_spec_value("sources"),
    script:
        "../scripts/ask_model.py"


for study in filter(lambda each: each.answer_tables, EXPERIMENT.studies.values()):

    rule:
        """Gather all systems' answers, in the form of the trained models' predictions."""
        name:
            f"{study.name}_answers"
        input:
            scenes=[pool.scenes for pool in study.test_pools.values()],
            examples=[pool.examples for pool in study.test_pools.values()],
            shards=[shard.outputs for shard in study.list_shards()],
        output:
            answers=study.answer_tables,
            models=f"<experiment>/{study.name}/systems/models.json",
        log:
            f"<experiment>/logs/{study.name}_answers.log",
        priority: 1
        localrule: True
        conda:
            "../../envs/report.yaml"
        resources:
            **MACHINE.get_resources("summary"),
        params:
            **study.answer_sources,
            function="bigmost.experiment.answers:collect_answers",
            file_digests=[file.digest for file in study.answer_files.values()],
            preset=CONFIG.preset,
        script:
            "../scripts/write_tables.py"


def list_system_tables(study):
    names = ["systems.csv", "respondents.csv", "positive_controls.csv", "systems.md"]
    return [f"<experiment>/{study.name}/{name}" for name in names if study.answer_tables]
