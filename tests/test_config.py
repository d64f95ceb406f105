"""Config files as people really write them."""

import re
import shutil
import subprocess
import sys

import pytest
import yaml

from bigmost.base.errors import InputError
from bigmost.experiment.changes import describe_preset, list_changed_keys
from bigmost.experiment.config import load_config
from bigmost.experiment.experiment import Experiment
from bigmost.experiment.reference import render_reference_page
from bigmost.locations import SHIPPED
from bigmost.specs.data import ArraySpec

ALIAS_BOMB = "a0: &a0 {k: x}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{{', '.join(f'k{k}: *a{n}' for k in range(9))}}}\n" for n in range(9)
)


@pytest.fixture
def load(tmp_path):
    def load(text, **options):
        (tmp_path / "config.yaml").write_text(text, **options)
        return load_config([tmp_path / "config.yaml"])

    return load


def plan_experiment(config):
    experiment = Experiment(config)
    experiment.check_generators()
    return experiment


@pytest.mark.parametrize(
    ("text", "select", "expected"),
    [
        (
            "size: {training: {learning_rate: 3e-4}}",
            lambda c: c.size.training.learning_rate,
            0.0003,
        ),
        (
            "size.training.learning_rate: 3e-4",
            lambda c: c.size.model_definitions["film"].training.learning_rate,
            0.0003,
        ),
        ("most:\n  ratios:\n    - 7:8\n    - '4 : 2'", lambda c: c.most.ratios, ["7:8", "2:4"]),
        ("most.ratios: [7:8]", lambda c: c.most.ratios, ["7:8"]),
        (
            "most.training_set_definitions.Q-half: [no, Less than  half]",
            lambda c: c.most.list_quantifiers(c.most.training_set_definitions["Q-half"]),
            ["less than half", "exactly no", "not no", "at least no", "more than no"],
        ),
        ("seeds:\xa0[4]", lambda c: c.seeds, [4]),
        ("seeds: 4", lambda c: c.seeds, [4]),
        ("size: {settings: [A, H]}", lambda c: c.size.settings, ["A", "H"]),
        (
            "size.setting_definitions.B: {unexpected_percent: 0.8%}",
            lambda c: c.size.setting_definitions["B"].unexpected_percent,
            0.8,
        ),
        ("size.datasets.8K.train: 4000", lambda c: c.size.datasets["8K"].train, 4000),
        (
            "size.network.classifier_batch_norm: off",
            lambda c: c.size.network.classifier_batch_norm,
            "off",
        ),
        ("experiment: 2027", lambda c: c.experiment, "2027"),
        ("size:\n# settings: [A]", lambda c: len(c.size.settings), 10),
        (
            "size.training: &a {epochs: 3, batch_size: 8}\nown.training: {epochs: 6, <<: *a}",
            lambda c: (c.own.training.epochs, c.own.training.batch_size),
            (6, 8),
        ),
        (
            "size.training: &a {epochs: 3}\nmost.training: &b {epochs: 4, batch_size: 8}\n"
            "own.training: {<<: [*a, *b]}",
            lambda c: (c.own.training.epochs, c.own.training.batch_size),
            (3, 8),
        ),
        (
            "size: {models: [film.v2], model_definitions: {film.v2: {network: {blocks: 3}}}}",
            lambda c: c.size.model_definitions["film.v2"].network.blocks,
            3,
        ),
        (
            "size.setting_definitions.a.b-0.4.unexpected_percent: 4",
            lambda c: c.size.setting_definitions["a.b-0.4"].unexpected_percent,
            4,
        ),
        ("", lambda c: c.experiment, "compact"),
    ],
)
def test_values_parse_to_their_intended_types(load, text, select, expected):
    assert select(load(text)) == expected


def test_values_from_the_command_line_may_be_text():
    assert load_config(overrides={"seeds": ["1", "2"]}).seeds == [1, 2]


def test_a_file_saved_on_windows_reads_the_same(load):
    clean = load("seeds: [1]\nsize:\n  settings: [A]\n")
    variant = "#\tmine\nseeds: [1]\t# one\nsize:\t\n\t# few\n  settings: [A]\n"
    assert load(variant, encoding="utf-8-sig", newline="\r\n") == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seeds: [1, 1]", "seeds: 1 is listed twice"),
        ("seeds: []", "seeds: the list is empty"),
        ("seeds: [-1]", "seeds.0: got '-1', but input should be greater than or equal to 0"),
        ("sedes: [1]", "unknown key 'sedes': did you mean 'seeds'?"),
        (
            "size: {training: {learningrate: 1}}",
            "size.training: unknown key 'learningrate': did you mean 'learning_rate'?",
        ),
        ("size.network.blokcs: 1", "size.network: unknown key 'blokcs': did you mean 'blocks'?"),
        ("preset: papre", "did you mean 'paper'?"),
        ("device: cdua", "device: unknown value 'cdua': did you mean 'cuda'?"),
        ("size.settings: [16k]", "unknown setting '16k': did you mean '16K'?"),
        ("size.scenes.colours: [red, bleu]", "unknown colour 'bleu': did you mean 'blue'?"),
        ("size.models: [film, cnn_lstm]", "unknown model 'cnn_lstm': did you mean 'cnn-lstm'?"),
        ("size.reference_model: cnn-lstm", "list it in models"),
        ("size: {models: [degree], search: {settings: [H]}}", "needs a reference_model"),
        ("most.training_sets: [Qfull]", "did you mean 'Q-full'?"),
        (
            "most.training_set_definitions.Q-half: [more then half]",
            "did you mean 'more than half'?",
        ),
        ("most.training_set_definitions.Q-half: [exactly two]", "could not read the tests"),
        ("seeds: [1]\nseeds: [2]", "config.yaml, line 2: the key 'seeds' is given twice"),
        ("size: {swap_seed: 1}\nsize.swap_seed: 2", "the key 'swap_seed' is given twice"),
        ("size.model_definitions.film.blocks: 3", "model_definitions.film.blocks takes only"),
        ("size.model_definitions.film.netwrk: {blocks: 3}", "did you mean 'network'?"),
        ("size.models: []", "give at least one model or system"),
        ("size.systems.x: {revision: a}", "needs either 'model' or 'answers'"),
        ("size.systems.x: {answers: a.csv, dtype: float32}", "'dtype' has no effect on a file"),
        ("most.systems.x: {model: a/b, prompts: {p: Is it}}", "needs the placeholder {sentence}"),
        ("most.systems.film: {model: a/b}", "'film' names both a model and a system"),
        ("most.systems.x.answers: nowhere.csv", "there is nothing at 'nowhere.csv'"),
        ("size: {<<: 3}", "line 1: '<<' takes a mapping"),
        ("size: &a {scenes: *a}", "an alias inside its anchor"),
        pytest.param(ALIAS_BOMB, "expands past the limit of 50,000 values", id="alias bomb"),
        pytest.param("#" * 300_000, "the limit is 250,000", id="long file"),
        pytest.param(f"seeds: {[*range(10_000)]}", "the limit is 5,000", id="many seeds"),
        ("most.test_items: 16000", "test_items is 2,016,000, and the limit is"),
        ("size.test_sets.matched.hard: false", "matched needs 'hard: true'"),
        ("seeds: [1", "config.yaml, line 1: expected ',' or ']'"),
        ("size:\n\tswap_seed: 1", "line 2: found character '\\t'"),
        ("- seeds", "lines of 'key: value'"),
        ("most.ratios: [428]", "put it in quotes"),
        ("most.ratios: ['3:3']", "two different counts"),
        ("most.ratios: ['1:9']", "too small a range to equate the areas of two groups at 1:9"),
        ("size.setting_definitions.B.unexpected_percent: 120", "less than or equal to 100"),
        ("size.setting_definitions.B.unexpected_percent: 0.2", "use at least 0.8"),
        ("size.datasets.8K.train: 8010", "use 8000 or 8040"),
        ("most.test_items: 1000", "use 992 or 1008"),
        ("size.datasets.8K.train: 80000000", "less than or equal to 2000000"),
        ("preset: paper\nsize.datasets.8K.train: 2000000", "the limit is 500 GB"),
        ("size.training.learning_rate: .nan", "size.training.learning_rate"),
        ("most.scenes.widths: [0.3, 0.1]", "is descending"),
        ("most.scenes: {objects: [30, 40], widths: [0.4, 0.5]}", "do not fit on the canvas"),
        ("size.scenes: {objects: [25, 30]}", "use fewer or smaller objects"),
        (
            "size.scenes.expected_pairs: [big circle]",
            "exactly one of 'big rectangle' and 'small rectangle'",
        ),
        ("experiment: ../out", "cannot name a directory"),
        ("experiment: cache", "the directory that experiments share"),
        ("experiment: paper", "would overwrite that preset's results"),
        (
            "size: {settings: ['=A'], setting_definitions: {'=A': {}}}",
            "'=A' cannot name a directory",
        ),
        ("size: {settings: ['<b>&%']}", "cannot name a directory"),
        (
            "backbone_weights: {resnet18: nowhere.pth}",
            "backbone_weights.resnet18: there is nothing at 'nowhere.pth'",
        ),
        ("size.malevic.path: nowhere", "size.malevic.path: there is nothing at 'nowhere'"),
        ("studies: [own]", "own.items must name a CSV file"),
        ("studies: [sise]", "did you mean 'size'?"),
        ("size.model_definitions.degree.like: degree-soft", "is like itself"),
        ("size.model_definitions.degree.like: flim", "did you mean 'film'?"),
        ("size.model_definitions.degree.features.objects: false", "needs features.objects"),
        ("size.model_definitions.degree.network.architecture: degre", "did you mean 'degree'?"),
        ("size.features.objects: true", "objects are found in the pixels"),
        # Options that could have no effect.
        ("size.malevic.splits: [seen]", "has no effect without malevic.path"),
        ("own.items: items.csv", "has no effect unless studies lists 'own'"),
        ("most.features.stage: 2", "have no effect without a backbone"),
        ("size.training.flips: true", "flips needs pixels"),
        ("size.training.sentences_per_image: 2", "one sentence for each image"),
        ("most.features.views: 2", "must be 1"),
        ("size.features.grid: 20", "only 14 cells a side"),
        ("size.model_definitions.text-only.network.blocks: 2", "unknown key 'blocks'"),
        ("size.model_definitions.film.only: [A]", "film"),
        (
            "size.setting_definitions.16K.unexpected_percent: 10",
            "only a dataset with 'pairs: expected'",
        ),
    ],
)
def test_invalid_config_raises_an_error_with_the_cause(load, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        plan_experiment(load(text))


@pytest.mark.parametrize("preset", ["compact", "paper", "smoke"])
def test_a_recorded_config_loads_as_itself(load, preset):
    config = load_config(overrides={"preset": preset})
    assert load(yaml.safe_dump(config.model_dump(mode="json"))) == config


def test_experiments_share_cache_paths_for_equal_data(load):
    def list_cache_paths(text):
        specs = plan_experiment(load(text)).specs.values()
        return {spec.path for spec in specs if isinstance(spec, ArraySpec)}

    default_paths = list_cache_paths("")
    assert (
        list_cache_paths("experiment: x\nseeds: [5]\nsize.training.epochs: 1\nsize.swap_seed: 3")
        == default_paths
    )
    assert not list_cache_paths("data_seed: 1") & default_paths
    assert {
        path.split("/")[3][:13]
        for path in list_cache_paths("size.datasets.8K.train: 4000") - default_paths
    } == {"size-8K-train"}


def test_the_keys_in_which_an_experiment_differs_are_each_named_once(load):
    text = """
    device: cpu
    size.training.epochs: 1
    size.models: [film, cnn-lstm]
    most.model_definitions.film.network.blocks: 2
    """
    assert list_changed_keys(load(text)) == [
        "size.training.epochs",
        "size.models",
        "most.model_definitions.film.network.blocks",
    ]


def test_the_config_page_is_up_to_date():
    assert (SHIPPED / "config/README.md").read_text() == render_reference_page(), "run: make format"


@pytest.mark.parametrize(
    ("change", "expected_suffix"),
    [
        ({"seeds": [0], "most.training.epochs": 1}, ""),
        ({"size.features.backbone": "resnet50"}, " Changed here: features.backbone to resnet50."),
        (
            {"size.model_definitions.film.network.stem": [{"channels": 8}]},
            " Changed here: network.stem.",
        ),
        (
            {"size.network": {"embedding": 8, "state": 8, "hidden": 8}, "size.training.epochs": 1},
            " Changed here: network.embedding to 8, network.state to 8, network.hidden to 8, "
            "and 1 more.",
        ),
    ],
)
def test_the_caption_lists_changes_to_the_reference_model(change, expected_suffix):
    note = describe_preset(load_config(overrides={"preset": "paper"} | change), "size")
    assert (
        note
        == f"Preset paper: the published model, but for the listed departures.{expected_suffix}"
    )


def test_loading_an_experiment_imports_neither_numpy_nor_torch():
    code = (
        "import sys; from bigmost.experiment import config, experiment, adoption, preflight; "
        "experiment.Experiment(config.load_config()).check_generators(); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "bigmost.studies.size.study" in modules
    assert not {"numpy", "torch"} & set(modules)


def test_an_edited_preset_is_read_again(tmp_path, monkeypatch):
    shutil.copytree(SHIPPED / "config/presets", presets := tmp_path / "config/presets")
    monkeypatch.setattr("bigmost.config.load.SHIPPED", tmp_path)
    assert load_config().data_seed == 0
    with (presets / "compact.yaml").open("a") as preset:
        preset.write("data_seed: 7\n")
    assert load_config().data_seed == 7
