"""Other measures and other wordings in the size study."""

import colorsys

import numpy as np
import pytest

from bigmost.base.errors import InputError
from bigmost.experiment.config import load_config
from bigmost.experiment.experiment import Experiment
from bigmost.scenes.records import is_occupied
from bigmost.scenes.render import render_scenes
from bigmost.studies.size import rules, sentences
from bigmost.studies.size.measures import MEASURES
from bigmost.studies.size.sampling import generate_split
from bigmost.studies.size.scales import Scale
from bigmost.studies.size.world import AREA_RULE, Split
from bigmost.vision.views import augment_examples, augment_images, sample_colour_permutations

GERMAN = Scale(
    words={"big": "große", "small": "kleine", "red": "rote", "circle": "Kreisfläche"},
    template="Die {colour} {shape} ist eine {adjective} {noun}",
)


def generate_scale_split(config, scale, items, **options):
    return generate_split(
        Split(name="test", seed=5, world=config.size.scenes, scale=scale, items=items, **options)
    )


@pytest.mark.parametrize("measure", ["height", "lightness"])
def test_labels_follow_the_measure_and_area_is_no_cue(config, measure):
    scenes, examples = generate_scale_split(config, measure, 1600)
    items = rules.describe_targets(scenes, examples)
    assert not rules.find_wrong_labels(items).any()
    scores = rules.score_rules(items, config.size.scenes.k_mean).mean()
    assert scores["mean-k"] > 0.9
    assert scores[AREA_RULE] == pytest.approx(0.5, abs=0.04)


def test_the_area_rule_detects_labels_that_follow_area(config):
    scenes, examples = generate_scale_split(config, "area", 400)
    relabelled = examples.assign(
        adjective=examples["adjective"].map(Scale(measure="height").substitute)
    )
    assert (
        rules.score_rules(rules.describe_targets(scenes, relabelled), 0.29)[AREA_RULE].mean() > 0.9
    )


@pytest.mark.parametrize("measure", ["height", "lightness"])
def test_rendered_objects_have_their_recorded_measure(config, measure):
    scenes, _ = generate_scale_split(config, measure, 80)
    objects = scenes[is_occupied(scenes)][:40]
    for image, expected in zip(
        render_scenes(objects[:, None], 512), MEASURES[measure](objects), strict=True
    ):
        if measure == "height":
            assert 2 * image.any(axis=(1, 2)).sum() == pytest.approx(expected, abs=10)
        else:
            fill = image.max(axis=(0, 1)) / 255
            assert 1000 * colorsys.rgb_to_hls(*fill)[1] == pytest.approx(expected, abs=4)


@pytest.mark.parametrize("measure", ["height", "lightness"])
@pytest.mark.parametrize("options", [{"task": "SUP1"}, {"task": "POS"}, {"hard": True}])
def test_every_task_has_correct_labels_on_every_measure(config, measure, options):
    scenes, examples = generate_scale_split(config, measure, 80, **options)
    for version in (examples, sentences.swap_adjectives(examples)):
        assert not rules.find_wrong_labels(rules.describe_targets(scenes, version)).any()


def test_swaps_and_probes_keep_the_wording(config):
    _, examples = generate_scale_split(config, GERMAN, 80)
    item = examples.query("colour == 'red' and shape == 'circle' and adjective == 'big'").head(1)
    swapped = sentences.swap_adjectives(item)
    versions = item, swapped, sentences.swap_adjectives(swapped), sentences.drop_adjectives(swapped)
    assert [each["sentence"].item() for each in versions] == [
        f"Die rote Kreisfläche ist eine {adjective}Kreisfläche"
        for adjective in ("große ", "kleine ", "große ", "")
    ]


@pytest.mark.parametrize("scale", ["height", "lightness", GERMAN.model_dump()])
def test_views_change_no_answer(config, scale):
    plan = Experiment(load_config(overrides={"size.scale": scale, "size.models": "film-augmented"}))
    run = plan.studies["size"].runs[0].run
    if scale == "height":
        assert run.recipe.features.views == 4
        return
    scenes, examples = generate_scale_split(config, scale, 80)
    images = render_scenes(scenes[:1], 64)
    views = augment_images(images, sample_colour_permutations(1, 8, len(run.colours)), run.colours)
    assert len({view.tobytes() for view in views}) == 8
    assert all(np.array_equal(np.sort(view, None), np.sort(images, None)) for view in views)
    assert augment_examples(examples[:1], 8, run.colours)["sentence"].str.lower().nunique() == 1


@pytest.mark.parametrize(
    ("size", "message"),
    [
        ({"scale": "hieght"}, "did you mean 'height'"),
        ({"scale.words": {"tall": "hohe"}}, "unknown word 'tall'"),
        ({"scale.words": ["große", "Große"]}, "would mean both big and small"),
        ({"scale.words": ["=1", "kleine"]}, "must start with a word"),
        ({"scale.template": "{colour} {shape} {adjective}"}, "must have {colour}"),
        ({"scale.template": "{colour.x} {shape} {adjective} {noun}"}, "no other field"),
        ({"scale": GERMAN.model_dump()}, "'degree' needs the English template"),
        ({"scale": "height", "malevic.path": "."}, "need the default scale"),
        ({"scale": "height", "models": "film-told-opposites"}, "needs .'tall', 'short'."),
        (
            {"scale": "lightness", "scenes.colours": ["white", "magenta", "red", "green", "blue"]},
            "white as magenta",
        ),
    ],
)
def test_a_scale_that_cannot_work_is_refused(size, message):
    with pytest.raises(InputError, match=message):
        load_config(overrides={"size": size})
