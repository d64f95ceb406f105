import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bigmost.base.lexicon import SHAPES
from bigmost.base.seeding import create_rng
from bigmost.scenes.geometry import compute_areas
from bigmost.scenes.records import read_scenes, write_scenes
from bigmost.scenes.render import measure_rendered_areas, render_scenes
from bigmost.studies.most.objects import sample_object_attributes
from bigmost.studies.most.sampling import generate_scenes
from bigmost.studies.most.world import TrainingScenes
from tests.drawing import assert_in_bounds_and_disjoint, create_single_object, render_masks
from tests.fixtures import generate_size_split

seeds = st.integers(0, 2**32 - 1)


def test_a_square_covers_exactly_its_pixels():
    expected = np.zeros((8, 8))
    expected[2:6, 2:6] = 255
    assert (
        render_scenes(create_single_object("square", 0.25, 0.25), 8)[0, ..., 0] == expected
    ).all()


def test_a_triangle_points_down_and_left_after_a_quarter_turn():
    down, left = (
        render_scenes(create_single_object("triangle", 0.4, 0.2, turn), 50)[0, ..., 0]
        for turn in (0, 0.25)
    )
    assert down[:25].sum() > 2.9 * down[25:].sum()
    assert left[:, 25:].sum() > 2.9 * left[:, :25].sum()


@pytest.mark.parametrize(
    ("shade", "rgb"), [(0, [255, 0, 0]), (0.4, [255, 102, 102]), (-0.4, [153, 0, 0])]
)
def test_a_shade_moves_the_colour_toward_white_or_black(shade, rgb):
    assert (
        render_scenes(create_single_object("circle", 0.3, 0.3, 0, "red", shade), 9)[
            0, 4, 4
        ].tolist()
        == rgb
    )


@given(shape=st.sampled_from(SHAPES), seed=seeds)
def test_drawn_area_is_true_area(config, shape, seed):
    scenes = create_single_object(shape, 0, 0)
    sample_object_attributes(scenes, config.most.scenes, create_rng(seed))
    assert render_masks(scenes[0]).sum() == pytest.approx(
        compute_areas(scenes).item() * 200**2, rel=0.015
    )
    assert measure_rendered_areas(scenes, 200).item() == pytest.approx(
        render_masks(scenes[0]).sum()
    )


@given(seed=seeds)
def test_training_objects_are_in_bounds_and_disjoint(config, seed):
    pool = TrainingScenes(name="x", seed=seed, world=config.most.scenes, count=2, overlap=0)
    for scene in generate_scenes(pool):
        assert_in_bounds_and_disjoint(scene)


def test_size_objects_are_in_bounds_and_disjoint(config):
    for scene in generate_size_split(config.size.scenes, 80)[0]:
        assert_in_bounds_and_disjoint(scene)


def test_overlap_is_bounded_by_its_limit(config):
    fractions = []
    for scene in generate_scenes(
        TrainingScenes(name="x", seed=1, world=config.most.scenes, count=60, overlap=0.25)
    ):
        isolated = render_masks(scene, 100).reshape(-1, 100**2) > 0.5
        shared = isolated.astype(float) @ isolated.T
        fractions.append((shared / shared.diagonal() - np.eye(len(isolated))).max())
    assert 0.1 < np.median(fractions) < 0.25
    assert max(fractions) < 0.35  # overlap is estimated from a grid of points


def test_scenes_round_trip_through_parquet(config, tmp_path):
    scenes, _ = generate_size_split(config.size.scenes, 80)
    write_scenes(scenes, tmp_path / "scenes.parquet")
    assert (read_scenes(tmp_path / "scenes.parquet") == scenes).all()
