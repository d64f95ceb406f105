"""Path patterns, with Snakemake's wildcards."""

RESULTS = "results"

CACHE = f"{RESULTS}/cache"
BACKBONE = f"{CACHE}/backbones/{{backbone}}.safetensors"
HUB_MODEL = f"{CACHE}/models/{{hub_model}}.json"
POOL = f"{CACHE}/pools/{{pool}}"
SCENES = f"{POOL}/scenes.parquet"
EXAMPLES = f"{POOL}/examples.parquet"
VARIANT = f"{POOL}/variants/{{variant}}.parquet"
IMAGES = f"{POOL}/images/{{images}}"
SHARD = f"{POOL}/features/{{encoder}}/{{shard}}"

STORE = f"{RESULTS}/_store"
STORED_RUN = f"{STORE}/{{study}}/{{model}}/{{setting}}/seed{{seed}}/{{key}}"
STORED_ANSWERS = f"{STORED_RUN}/predictions/{{answers_key}}"
STORED_SHARD = f"{STORE}/{{study}}/_systems/{{system}}/{{test}}/{{key}}/{{shard}}"

# Within a shard of a pretrained model's answers:
SHARD_ANSWERS, SHARD_RECORD, SHARD_CHECKPOINT = "answers.csv", "system.json", "checkpoint.jsonl"

# Within a run's directory:
WEIGHTS, RECORD, CHECKPOINT = "weights.safetensors", "run.json", "checkpoint.pt"
CHECKSUMS, RUN_KEY = "checksums.json", ".key"

# Within an experiment's directory:
PUBLISHED_RUN = "{study}/runs/{model}/{setting}/seed{seed}"
SYSTEM_ANSWERS = "systems/answers.csv"
KEYS = ".keys"
USED_PATHS = f"{KEYS}/used_paths.json"
