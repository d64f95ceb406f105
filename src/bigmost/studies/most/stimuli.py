"""Test stimuli: two groups of objects that differ in one attribute.

Group 0 has fewer objects than group 1. An example has `test_set`, `layout`, `control`, `ratio`,
`contrast`, the counts `fewer` and `more`, and each cue's answer, such as `area_says`.
"""

from itertools import product

import numpy as np
import pandas as pd

from bigmost.base.errors import InputError
from bigmost.base.seeding import create_rng
from bigmost.scenes.geometry import compute_areas
from bigmost.scenes.placement import pair_objects, place_objects
from bigmost.scenes.records import (
    COLOUR_NAMES,
    SHAPE_NAMES,
    concatenate_scenes,
    encode_colours,
    is_occupied,
)
from bigmost.scenes.render import measure_rendered_areas
from bigmost.studies.most.captions import Caption, Predicate
from bigmost.studies.most.cues import compute_hull_areas, measure_cues
from bigmost.studies.most.groups import (
    GAP,
    SIDE,
    sample_objects,
    sample_shapes_and_areas,
    scale_areas,
    sum_by_group,
)
from bigmost.studies.most.quantifiers import THRESHOLD_LEVELS, Quantifier, resolve_quantifier
from bigmost.studies.most.world import TEST_CLASSES, Stimuli, parse_ratio

AREA_RESIDUAL = 0.015
"""The equated areas differ by this fraction, within the tolerance, equally often in each sign."""
RESIDUAL_TOLERANCE = 0.013
MAX_ROUNDS = 400
MAX_HULL_ROUNDS = 200
"""A few scenes of three objects cannot have the required hull, and then take any."""
HULL_BIAS = 1.6


def generate_stimuli(stimuli: Stimuli) -> tuple[np.ndarray, pd.DataFrame]:
    """Return the scenes and examples of all test sets, one after another."""
    ratios = dict.fromkeys(["all", *stimuli.ratios, *stimuli.weber_ratios])
    sets = [
        generate_set(stimuli, layout, control, ratio)
        for layout, control, ratio in product(stimuli.layouts, stimuli.controls, ratios)
    ]
    examples = pd.concat([examples for _, examples in sets], ignore_index=True)
    return concatenate_scenes([scenes for scenes, _ in sets]), examples.assign(scene=examples.index)


def generate_set(
    stimuli: Stimuli, layout: str, control: str, ratio: str
) -> tuple[np.ndarray, pd.DataFrame]:
    rng = create_rng(stimuli.seed, "stimuli", layout, control, ratio)
    item = np.arange(stimuli.items)
    design = rng.permutation(item)  # so that neither the order nor an id predicts the answer
    uses_first, names_larger, by_shape, is_congruent = (design >> np.arange(4)[:, None]) & 1 > 0
    by_shape = np.where(by_shape, stimuli.contrasts[-1], stimuli.contrasts[0]) == "shape"
    mix = np.array([parse_ratio(each) for each in (stimuli.ratios if ratio == "all" else [ratio])])
    counts = mix[design // TEST_CLASSES % len(mix)]  # (item, group)

    world = stimuli.world
    shapes, mean_area = sample_shapes_and_areas(world, control, counts, by_shape, is_congruent, rng)
    colours = rng.permuted(np.tile(encode_colours(world.colours), (len(item), 1)), axis=1)
    colours = np.where(by_shape[:, None], colours[:, :1], colours[:, :2])

    scenes, group = sample_objects(counts, shapes, colours, mean_area, world, rng)
    residual = np.where(is_congruent, AREA_RESIDUAL, -AREA_RESIDUAL)
    scale = mean_area[:, 1] / mean_area[:, 0] * (1 + residual)
    larger_hull = is_congruent.astype(int) if control == "mixed" else None
    group_areas = _arrange_objects(scenes, group, counts, scale, layout, larger_hull, rng)

    named = item, names_larger.astype(int)
    bodies = [
        Predicate(shape=str(SHAPE_NAMES[shape]))
        if is_shape
        else Predicate(colour=str(COLOUR_NAMES[colour]))
        for is_shape, shape, colour in zip(by_shape, shapes[named], colours[named], strict=True)
    ]
    first, second = map(resolve_quantifier, stimuli.quantifiers)
    quantifiers = [first if is_first else second for is_first in uses_first]
    levels = rng.integers(THRESHOLD_LEVELS, size=len(item)).tolist()
    # With axes (item, group): the answer, if the sentence named that group.
    truth = np.array(
        [
            [quantifier.is_true(sum(sizes), size, level) for size in sizes]
            for quantifier, sizes, level in zip(quantifiers, counts.tolist(), levels, strict=True)
        ]
    )
    examples = {
        "item": item,
        "scene": item,
        "sentence": list(map(format_sentence, quantifiers, bodies, strict=True)),
        "answer": truth[named],
        "quantifier": list(map(str, quantifiers)),
        "test_set": f"{layout}-{control}-{ratio.replace(':', 'to')}",
        "layout": layout,
        "control": control,
        "ratio": ratio,
        "contrast": np.where(by_shape, "shape", "colour"),
        "fewer": counts[:, 0],
        "more": counts[:, 1],
    }
    for column, measure in measure_cues(scenes, group, group_areas).items():
        examples[column] = truth[item, (measure.argmax(axis=1) == names_larger).astype(int)]
    return scenes, pd.DataFrame(examples)


def format_sentence(quantifier: Quantifier, body: Predicate) -> str:
    return str(Caption(quantifier, Predicate(), body))


def _arrange_objects(
    scenes: np.ndarray,
    group: np.ndarray,
    counts: np.ndarray,
    scale: np.ndarray,
    layout: str,
    larger_hull: np.ndarray | None,
    rng: np.random.Generator,
) -> np.ndarray:
    """Place the objects and match their drawn areas, in place. Return each group's drawn area.

    Args:
        scale: The mean area of group 1's objects, over that of group 0's.
        larger_hull: The group that must have the larger convex hull, if any.
    """
    on_right = group == rng.integers(2, size=(len(scenes), 1))
    columns = np.where(on_right[..., None], (0.5 + GAP / 2, 1), (0, 0.5 - GAP / 2))
    totals = sum_by_group(compute_areas(scenes), group)
    pending = np.arange(len(scenes))

    def compute_area_error() -> np.ndarray:
        means = totals[pending] / counts[pending]
        return scale[pending] * means[:, 0] / means[:, 1]

    for round_index in range(MAX_ROUNDS):
        trial = scenes[pending]
        correction = compute_area_error()[:, None] ** (group - 0.5)
        scale_areas(trial, correction)
        totals[pending] = sum_by_group(compute_areas(trial), group) * (
            totals[pending] / sum_by_group(compute_areas(scenes[pending]), group)
        )
        trial["rotation"] = rng.random(trial.shape) * is_occupied(trial)
        if layout == "paired":
            pair_objects(trial, rng, GAP)
        sides = columns[pending] if layout == "partitioned" else None
        concentration = None
        if larger_hull is not None and round_index < MAX_HULL_ROUNDS:
            is_spread = group == larger_hull[pending, None]
            if layout == "paired":  # a pair moves as its member of group 0 would
                is_spread[:, ::2] ^= is_occupied(trial[:, 1::2])
            concentration = HULL_BIAS ** (round_index % 4 * np.where(is_spread, -1, 1))
        fits = place_objects(
            trial,
            rng,
            gap=GAP,
            columns=sides,
            concentration=concentration,
            in_pairs=layout == "paired",
        )
        if larger_hull is not None and concentration is not None:
            fits &= compute_hull_areas(trial, group).argmax(axis=1) == larger_hull[pending]
        scenes[pending] = trial
        if fits.any():
            totals[pending[fits]] = sum_by_group(measure_rendered_areas(trial[fits], SIDE), group)
        pending = pending[~fits | (abs(compute_area_error() - 1) > RESIDUAL_TOLERANCE)]
        if not len(pending):
            scenes[~is_occupied(scenes)] = 0
            return totals
    fewer, more = counts[pending[0]]
    raise InputError(
        f"most.ratios: {fewer}:{more} does not fit on the canvas in the {layout} layout; "
        "use fewer objects, or lower the minimum of most.scenes.widths"
    )
