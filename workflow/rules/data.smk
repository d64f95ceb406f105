from bigmost.studies.splits import SELECT_SPLIT


rule select_split:
    """Select one split of your own items, or of ShapeWorld's."""
    input:
        examples=get_spec_value("pool.examples"),
    output:
        examples=paths.VARIANT,
    log:
        "<experiment>/logs/select_split/{pool}/{variant}.log",
    wildcard_constraints:
        variant=match_function("variant", SELECT_SPLIT),
    localrule: True
    conda:
        "../../envs/data.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    params:
        function=SELECT_SPLIT,
        split=get_spec_value("values.split"),
        sources=get_spec_value("sources"),
    script:
        "../scripts/write_variant.py"


rule download_backbone:
    """Fetch ImageNet weights, on the submitting host: compute nodes are often offline."""
    output:
        weights=paths.BACKBONE,
    log:
        "<experiment>/logs/download_backbone/{backbone}.log",
    localrule: True
    conda:
        "../../envs/data.yaml"
    resources:
        **MACHINE.get_resources("summary"),
    script:
        "../scripts/download_backbone.py"


rule draw_images:
    """Render a pool's scenes."""
    input:
        scenes=get_spec_value("pool.scenes"),
    output:
        images=f"{paths.IMAGES}.npy",
        record=f"{paths.IMAGES}.json",
    log:
        "<experiment>/logs/draw_images/{pool}/{images}.log",
    benchmark:
        "<experiment>/benchmarks/draw_images/{pool}/{images}.tsv"
    wildcard_constraints:
        pool=EXPERIMENT.match_wildcard("pool", script="draw_images"),
    conda:
        "../../envs/data.yaml"
    threads: MACHINE.get_threads("data")
    resources:
        **MACHINE.get_resources("data"),
    params:
        pixels=get_spec_value("pixels"),
        sources=get_spec_value("sources"),
    script:
        "../scripts/draw_images.py"


rule read_images:
    """Decode and resize a pool's image files."""
    input:
        examples=get_spec_value("pool.examples"),
    output:
        images=f"{paths.IMAGES}.npy",
        record=f"{paths.IMAGES}.json",
    log:
        "<experiment>/logs/read_images/{pool}/{images}.log",
    benchmark:
        "<experiment>/benchmarks/read_images/{pool}/{images}.tsv"
    wildcard_constraints:
        pool=EXPERIMENT.match_wildcard("pool", script="read_images"),
    conda:
        "../../envs/data.yaml"
    threads: MACHINE.get_threads("data")
    resources:
        **MACHINE.get_resources("data"),
    params:
        image_files=get_spec_value("pool.image_files"),
        pixels=get_spec_value("pixels"),
        sources=get_spec_value("sources"),
    script:
        "../scripts/read_images.py"


# Finding objects and augmenting pixels use no GPU.
for rule_name, has_backbone in [("features", True), ("features_without_backbone", False)]:

    rule:
        """Compute one shard of a pool's features, for all its views."""
        name:
            rule_name
        input:
            images=get_spec_value("images.path"),
            backbone=get_spec_value("backbone_files"),
        output:
            features=f"{paths.SHARD}.npy",
            record=f"{paths.SHARD}.json",
        log:
            "<experiment>/logs/features/{pool}/{encoder}/{shard}.log",
        benchmark:
            "<experiment>/benchmarks/features/{pool}/{encoder}/{shard}.tsv"
        wildcard_constraints:
            encoder=EXPERIMENT.match_wildcard("encoder", has_backbone=has_backbone),
        conda:
            "../../envs/torch.yaml"
        threads: MACHINE.get_threads("features", can_use_gpu=has_backbone)
        resources:
            **MACHINE.get_resources("features", can_use_gpu=has_backbone),
        params:
            features=get_spec_value("features"),
            colours=get_spec_value("colours"),
            precision=get_spec_value("precision"),
            shard_count=get_spec_value("count"),
            sources=get_spec_value("sources"),
        script:
            "../scripts/features.py"
