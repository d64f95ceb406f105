import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull

from bigmost.base.errors import InputError
from bigmost.base.lexicon import COLOURS, SHAPES
from bigmost.base.seeding import create_rng
from bigmost.scenes.records import is_occupied
from bigmost.studies.most import captioning, cues, sampling
from bigmost.studies.most.captions import Caption, Predicate, parse_caption
from bigmost.studies.most.cues import CUE_COLUMNS, add_cue_results, compute_hull_areas
from bigmost.studies.most.quantifiers import ALWAYS_TRUE, NUMBERS, QUANTIFIERS, TESTED
from bigmost.studies.most.questions import list_export_items
from bigmost.studies.most.stimuli import generate_set
from bigmost.studies.most.world import Stimuli, TrainingScenes
from tests.drawing import assert_in_bounds_and_disjoint, count_touching_pixels, render_masks

colours, shapes = st.sampled_from(COLOURS), st.sampled_from(SHAPES)
simple_kinds = st.builds(Predicate, colour=colours) | st.builds(Predicate, shape=shapes)


def test_there_are_34_number_and_38_fraction_quantifiers():
    numbers = [q for q in QUANTIFIERS.values() if q.quantity in NUMBERS]
    assert (len(numbers), len(QUANTIFIERS)) == (34, 72)


def test_just_three_quantifiers_are_always_true():
    counts = [(r, m) for r in range(16) for m in range(r + 1)]
    assert {name for name, q in QUANTIFIERS.items() if all(q.is_true(*c) for c in counts)} == set(
        ALWAYS_TRUE
    )


@pytest.mark.parametrize(
    ("quantifier", "restricted", "matching", "expected"),
    [
        ("more than half", 10, 5, False),
        ("less than half", 10, 5, False),
        ("exactly a third", 9, 3, True),
        ("at least two thirds", 3, 2, True),
        ("more than two thirds", 3, 2, False),
        ("exactly no", 0, 0, True),
        ("exactly all", 0, 0, False),
        ("not three", 9, 4, True),
    ],
)
def test_fractions_are_exact(quantifier, restricted, matching, expected):
    assert QUANTIFIERS[quantifier].is_true(restricted, matching) == expected


@pytest.mark.parametrize(
    "sentence",
    [
        "Exactly two squares are yellow.",
        "Exactly no square is red.",
        "More than half the red shapes are crosses.",
        "More than a third of the shapes are cyan.",
        "Exactly all magenta shapes are squares.",
        "At least one shape is an ellipse.",
        "Not one shape is a gray ellipse.",
    ],
)
def test_captions_are_correct_english(sentence):
    assert str(parse_caption(sentence)) == sentence
    assert parse_caption(
        f"  {sentence.upper().replace('GRAY', 'grey')[:-1].replace(' ', '  ')} . "
    ) == parse_caption(sentence)


@given(
    restrictor=st.just(Predicate()) | simple_kinds,
    body=simple_kinds | st.builds(Predicate, colour=colours, shape=shapes),
)
def test_every_caption_parses_back(restrictor, body):
    for quantifier in QUANTIFIERS.values():
        caption = Caption(quantifier, restrictor, body)
        assert parse_caption(str(caption)) == caption


@pytest.mark.parametrize(
    "sentence", ["Most shapes are red.", "At least two are red.", "Exactly two shapes are mauve"]
)
def test_other_sentences_are_rejected(sentence):
    with pytest.raises(InputError, match="is not like"):
        parse_caption(sentence)


@pytest.fixture(scope="module")
def scenes(config):
    return sampling.generate_scenes(
        TrainingScenes(name="x", seed=3, world=config.most.scenes, count=10_000, overlap=0)
    )


def test_object_counts_are_uniform_and_large_groups_occur(scenes):
    assert np.bincount(is_occupied(scenes).sum(axis=1))[5:] / len(scenes) == pytest.approx(
        [1 / 11] * 11, abs=0.012
    )
    assert (
        Predicate(colour="red").match_objects(scenes).sum(axis=1) >= 8
    ).mean() > 0.03  # 0.0001 if independent


@pytest.mark.parametrize("quantifiers", [list(QUANTIFIERS), list(TESTED)])
def test_captions_are_true_to_the_scene_and_their_text_predicts_nothing(
    config, scenes, quantifiers
):
    examples = captioning.sample_captions(
        scenes, config.most.scenes, quantifiers, 16, create_rng(0)
    )
    assert set(examples["quantifier"]) == set(quantifiers)
    assert examples["answer"].mean() == pytest.approx(0.5, abs=0.015)
    for item in examples.sample(300, random_state=0).itertuples():
        assert (
            parse_caption(item.sentence).evaluate_truth(scenes[[item.scene]]).item() == item.answer
        )
    open_items = examples[~examples["quantifier"].isin(ALWAYS_TRUE)]
    learned, validation_items = (
        open_items[open_items["scene"] < 8000],
        open_items[open_items["scene"] >= 8000],
    )
    for feature in ("sentence", "quantifier"):
        majority = learned.groupby(feature, observed=False)["answer"].mean() > 0.5
        assert (
            majority[validation_items[feature]].to_numpy() == validation_items["answer"]
        ).mean() < 0.52


def create_stimuli_spec(config, seed, items=16):
    ratios = config.most.model_dump(include={"ratios", "weber_ratios", "layouts", "controls"})
    return Stimuli(seed=seed, world=config.most.scenes, items=items, **ratios)


@pytest.mark.parametrize("layout", ["random", "paired", "partitioned"])
@given(
    control=st.sampled_from(["size", "area"]),
    counts=st.sampled_from([(1, 2), (3, 4), (7, 8), (10, 11), (2, 4), (4, 8)]),
    seed=st.integers(0, 1000),
)
def test_rendered_stimuli_satisfy_their_layout_and_control(config, layout, control, counts, seed):
    scenes, examples = generate_set(
        create_stimuli_spec(config, seed), layout, control, "{}:{}".format(*counts)
    )
    excess = []
    for scene, item in zip(scenes, examples.itertuples(), strict=True):
        caption = parse_caption(item.sentence)
        assert caption.evaluate_truth(scene[None]).item() == item.answer
        objects = scene[is_occupied(scene)]
        other = "colour" if item.contrast == "shape" else "shape"
        assert (len(set(objects[item.contrast])), len(set(objects[other]))) == (2, 1)
        named = caption.body.match_objects(objects)
        larger = named if 2 * named.sum() > len(objects) else ~named
        assert ((~larger).sum(), larger.sum()) == counts
        assert objects["half_width"].min() >= 0.05 and objects["half_width"].max() <= 0.125

        pixels = render_masks(scene, 64).sum(axis=(1, 2))
        measure = np.mean if control == "size" else np.sum
        excess.append(measure(pixels[larger]) / measure(pixels[~larger]) - 1)
        covers_more = pixels[named].sum() > pixels[~named].sum()
        assert item.area_says == (covers_more == (item.quantifier == "more than half"))

        if layout == "partitioned":
            on_right = objects["x"] > 0.5
            assert (on_right == larger).all() or (on_right != larger).all()
        if layout == "paired":
            distance = np.hypot(*(objects[axis] - objects[axis][:, None] for axis in "xy"))
            nearest = (distance + np.eye(len(objects))).argmin(axis=1)
            fewer = np.flatnonzero(~larger)
            assert larger[nearest[fewer]].all()
            assert (nearest[nearest[fewer]] == fewer).all()
    assert_in_bounds_and_disjoint(scenes[0])
    for scene in scenes[:4]:
        assert count_touching_pixels(scene) == 0
    assert np.abs(excess).max() < 0.03
    assert np.sign(excess).sum() == 0
    assert examples.groupby(["quantifier", "answer", "contrast"]).size().tolist() == [2] * 8
    area_rule = (examples["area_says"] == examples["answer"]).mean()
    assert area_rule == (0.5 if control == "area" else 1)


def test_the_set_all_mixes_the_tables_ratios_evenly(config):
    _, examples = generate_set(
        create_stimuli_spec(config, 0, items=7 * 16), "random", "size", "all"
    )
    assert examples.groupby("fewer").size().to_dict() == dict.fromkeys(range(1, 8), 16)


@pytest.mark.parametrize("layout", ["random", "paired", "partitioned"])
@pytest.mark.parametrize("ratio", ["1:2", "4:8", "7:8", "10:11"])
def test_no_cue_predicts_the_answer_under_the_mixed_control(config, layout, ratio, monkeypatch):
    scenes, examples = generate_set(create_stimuli_spec(config, 5, 64), layout, "mixed", ratio)
    # The generator's 64-gon overestimates thin hulls, so check with a finer one too.
    monkeypatch.setattr(cues, "HULL_DIRECTIONS", np.arange(1024) / 1024)
    hulls = compute_hull_areas(scenes, np.arange(scenes.shape[1]) % 2)
    assert hulls.argmax(axis=1).mean() == pytest.approx(0.5, abs=0.05)
    accuracies = add_cue_results(examples)[list(CUE_COLUMNS)].mean()
    assert accuracies.tolist() == pytest.approx([0.5] * 5, abs=0.04)
    for scene, item in zip(scenes[:8], examples.itertuples(), strict=False):
        assert parse_caption(item.sentence).evaluate_truth(scene[None]).item() == item.answer
        assert count_touching_pixels(scene) == 0


def test_the_cues_answers_are_those_of_the_drawn_images(config, monkeypatch):
    monkeypatch.setattr(cues, "HULL_DIRECTIONS", np.arange(1024) / 1024)
    scenes, examples = generate_set(create_stimuli_spec(config, 5, 32), "random", "mixed", "3:4")
    for scene, item in zip(scenes, examples.itertuples(), strict=True):
        masks = render_masks(scene, 256)
        named = parse_caption(item.sentence).body.match_objects(scene[is_occupied(scene)])
        areas = masks.sum(axis=(1, 2))
        contours = np.hypot(*np.gradient(masks, axis=(1, 2))).sum(axis=(1, 2))
        measures = [
            [
                areas[group].sum(),
                contours[group].sum(),
                ConvexHull(np.argwhere(masks[group].max(axis=0) > 0)).volume,
                areas[group].max(),
                -areas[group].min(),
            ]
            for group in (named, ~named)
        ]
        hulls = compute_hull_areas(scene[None], np.arange(len(scene)) % 2)[0] * 256**2
        assert sorted(hulls) == pytest.approx(sorted(each[2] for each in measures), rel=0.05)
        is_clear = ~np.isclose(*measures, rtol=0.04)
        expected = np.greater(*measures) == (item.quantifier == "more than half")
        actual = np.array([getattr(item, column) for column in CUE_COLUMNS.values()])
        assert (actual == expected)[is_clear].all()


def test_contour_and_object_size_solve_the_posters_area_control(config):
    _, examples = generate_set(create_stimuli_spec(config, 5, 128), "random", "area", "7:8")
    accuracies = add_cue_results(examples)[list(CUE_COLUMNS)].mean()
    assert accuracies["longer-contour"] > 0.7
    assert accuracies["smallest-object"] > 0.95


@pytest.fixture(scope="module")
def mixed_ratios(config):
    return generate_set(create_stimuli_spec(config, 0, 448), "random", "area", "all")[1]


@given(count=st.integers(1, 448))
def test_any_exported_subset_keeps_the_mix_of_its_set(mixed_ratios, count):
    (items,) = list_export_items([], [mixed_ratios], count)
    assert len(items) == items["item"].nunique() == count
    for columns, level_count in (
        (["fewer"], 7),
        (["quantifier", "answer", "contrast"], 8),
        (["answer"], 2),
    ):
        assert (items.value_counts(columns) - count / level_count).abs().max() < 2
    if count % 16 == 0:
        assert items["answer"].mean() == 0.5


def test_neither_order_nor_id_predicts_an_exported_answer(mixed_ratios):
    (items,) = list_export_items([], [mixed_ratios], 224)
    for period in (2, 4, 16):
        for position in (np.arange(224), items["item"].to_numpy()):
            means = items["answer"].groupby(position % period).mean()
            assert (means - 0.5).abs().mean() < 0.2
