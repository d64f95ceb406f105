# Snakemake does not delete an output that is flagged `update` when its job starts.


rule train:
    """Fit one model in one setting with one seed. An interrupted job resumes."""
    input:
        features=get_spec_value("train.features"),
        examples=get_spec_value("train.examples"),
        validation_features=get_spec_value("validation.features"),
        validation_examples=get_spec_value("validation.examples"),
    output:
        weights=update(f"{paths.STORED_RUN}/{paths.WEIGHTS}"),
        record=update(f"{paths.STORED_RUN}/{paths.RECORD}"),
        checksums=update(f"{paths.STORED_RUN}/{paths.CHECKSUMS}"),
    log:
        "<experiment>/logs/train/{study}/{model}/{setting}/seed{seed}/{key}.log",
    benchmark:
        "<experiment>/benchmarks/train/{study}/{model}/{setting}/seed{seed}/{key}.tsv"
    # After all other ready jobs, and the longest first, so that no core is idle at the end.
    priority: lambda wildcards, **_: -1 / get_spec(wildcards).work
    conda:
        "../../envs/torch.yaml"
    threads: MACHINE.get_threads("train")
    resources:
        **MACHINE.get_resources("train"),
    params:
        recipe=get_spec_value("record.recipe"),
        colours=get_spec_value("colours"),
        precision=get_spec_value("precision"),
        record=get_spec_value("record"),
        sources=get_spec_value("sources"),
    script:
        "../scripts/train.py"


rule evaluate:
    """Predict each of a run's test sets, into one CSV each beside the checksums."""
    input:
        weights=get_spec_value("run.weights"),
        features=get_spec_value("features"),
        examples=get_spec_value("examples"),
    output:
        checksums=update(f"{paths.STORED_ANSWERS}/{paths.CHECKSUMS}"),
    log:
        "<experiment>/logs/evaluate/{study}/{model}/{setting}/seed{seed}/{key}/{answers_key}.log",
    benchmark:
        "<experiment>/benchmarks/evaluate/{study}/{model}/{setting}/seed{seed}/{key}/{answers_key}.tsv"
    conda:
        "../../envs/torch.yaml"
    threads: MACHINE.get_threads("evaluate")
    resources:
        **MACHINE.get_resources("evaluate"),
    params:
        test_sets=get_spec_value("test_files"),
        precision=get_spec_value("run.precision"),
        sources=get_spec_value("sources"),
    script:
        "../scripts/evaluate.py"


PUBLISHED_RUN = f"<experiment>/{paths.PUBLISHED_RUN}"

# A rule's outputs are fixed, so each list of test sets has its own rule.
for group, runs in EXPERIMENT.group_by_test_sets().items():

    rule:
        """Copy a run and its predictions from the store to their documented paths."""
        name:
            f"publish_{group}"
        input:
            run=get_spec_value("run.outputs"),
            answers=get_spec_value("answers.outputs"),
        output:
            weights=update(f"{PUBLISHED_RUN}/{paths.WEIGHTS}"),
            record=update(f"{PUBLISHED_RUN}/{paths.RECORD}"),
            predictions=[
                update(f"{PUBLISHED_RUN}/predictions/{test}.csv") for test in runs[0].answers.tests
            ],
            key_file=f"{PUBLISHED_RUN}/{paths.RUN_KEY}",
        log:
            "<experiment>/logs/publish/{study}/{model}/{setting}/seed{seed}.log",
        wildcard_constraints:
            study=runs[0].run.study,
            setting=match_any(each.run.setting for each in runs),
            model=match_any(each.run.model for each in runs),
        localrule: True
        conda:
            "../../envs/data.yaml"
        resources:
            **MACHINE.get_resources("summary"),
        params:
            stored_files=get_spec_value("stored_files"),
            key=get_spec_value("key"),
        script:
            "../scripts/publish_run.py"
