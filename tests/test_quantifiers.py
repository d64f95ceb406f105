"""Quantifiers that a config defines, and the forms of caption."""

import re

import numpy as np
import pytest

from bigmost.base.errors import InputError
from bigmost.base.seeding import create_rng
from bigmost.experiment.config import load_config
from bigmost.experiment.experiment import Experiment
from bigmost.studies.most.captioning import sample_captions
from bigmost.studies.most.captions import Caption, Predicate, parse_caption
from bigmost.studies.most.sampling import generate_scenes
from bigmost.studies.most.stimuli import generate_stimuli
from bigmost.studies.most.world import TrainingScenes

SHIPPED = ["most", "at least a fifth", "six", "few", "many"]
PHRASE_PATTERN = re.compile("^(Most|At least a fifth of the|Six|Few|Many) ")


@pytest.fixture(scope="module")
def scenes(config):
    world = config.most.scenes
    return generate_scenes(TrainingScenes(name="test", seed=3, world=world, count=3000, overlap=0))


@pytest.fixture(scope="module")
def captions(config, scenes):
    quantifiers = config.most.list_quantifiers(SHIPPED)
    return sample_captions(scenes, config.most.scenes, quantifiers, 8, create_rng(1))


def count_objects(scenes, row):
    caption = parse_caption(PHRASE_PATTERN.sub("Exactly two ", row.sentence))
    return caption.count_objects(scenes[[row.scene]])[0]


def test_a_defined_quantifier_makes_its_sentence(config):
    (most,) = config.most.list_quantifiers(["most"])
    assert str(Caption(most, Predicate(), Predicate("red"))) == "Most shapes are red."


def test_exact_quantifiers_have_their_meaning(scenes, captions):
    for row in captions[:3000].itertuples():
        total, count = count_objects(scenes, row)
        meanings = {
            "most": 2 * count > total,
            "at least a fifth": count > 0 and 5 * count >= total,
            "six": count == 6,
        }
        assert row.answer == meanings.get(row.quantifier, row.answer), row


def test_a_vague_quantifier_has_one_threshold_in_a_scene_and_others_elsewhere(scenes, captions):
    rows = captions[captions["quantifier"] == "few"]
    total, count = np.transpose([count_objects(scenes, row) for row in rows.itertuples()])
    rows = rows.assign(fraction=count / np.maximum(total, 1))
    true, false = (rows[rows["answer"] == answer].groupby("scene") for answer in (True, False))
    assert (false["fraction"].min() - true["fraction"].max()).min() > 0
    by_fraction = rows.groupby("fraction")["answer"].mean()
    assert 1 == by_fraction[0] > by_fraction[0.25] > by_fraction[1 / 3] > by_fraction[0.5] == 0


def test_the_text_alone_is_at_chance(captions):
    assert set(captions["quantifier"]) == set(SHIPPED)
    training, test = captions[:12000], captions[12000:]
    for column in ("quantifier", "sentence"):
        usual = training.groupby(column)["answer"].mean() > 0.5
        guesses = test[column].astype(str).map(usual).eq(True)
        assert (guesses == test["answer"]).mean() == pytest.approx(0.5, abs=0.025)


def test_the_chosen_pair_and_form_reach_the_stimuli_and_the_captions(scenes):
    most = {
        "training_sets": "vague",
        "training_set_definitions.vague": ["few", "many"],
        "tested_quantifiers": ["many", "few"],
        "caption_forms": "colour",
        **{"ratios": "1:4", "weber_ratios": [], "controls": "size", "test_items": 64},
    }
    study = Experiment(load_config(overrides={"most": most})).studies["most"]
    _, stimuli = generate_stimuli(study.stimuli)
    assert stimuli.groupby("quantifier")["answer"].mean().to_dict() == pytest.approx(
        {"few": 0.5, "many": 0.5}, abs=0.08
    )
    forms = study.runs[0].run.train.variant.values["forms"]
    world = study.config.scenes
    captions = sample_captions(
        scenes[:200], world, study.stimuli.quantifiers, 4, create_rng(1), forms
    )
    expected = {f"{q} shapes are {colour}." for q in ("Few", "Many") for colour in world.colours}
    assert set(captions["sentence"]) == set(stimuli["sentence"]) == expected


@pytest.mark.parametrize(
    ("most", "message"),
    [
        ({"tested_quantifiers": ["most", "less than half"]}, "never uses 'most'"),
        ({"tested_quantifiers": ["half", "most"]}, "unknown quantifier 'half'"),
        (
            {
                "tested_quantifiers": ["at least a quarter", "less than half"],
                "training_sets": "Q-full",
            },
            "at 1:2, .* true of 100%",
        ),
        ({"caption_forms": "shape-of-colour"}, "needs 'colour' or 'shape'"),
        ({"quantifier_definitions.six.fraction": "1/2"}, "either count or fraction"),
        ({"quantifier_definitions.six.sd": 1}, "'exactly' has no threshold"),
        ({"quantifier_definitions.few.fraction": "30%"}, "not a fraction from 0 to 1"),
        ({"quantifier_definitions.two": {"comparison": "not", "count": 2}}, "reserved name"),
    ],
)
def test_quantifiers_that_cannot_work_are_refused(most, message):
    with pytest.raises(InputError, match=message):
        load_config(overrides={"most": most})
