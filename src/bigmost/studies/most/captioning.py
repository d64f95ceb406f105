"""Sample captions for scenes, such that the text alone does not predict the answer.

A *topic* is a restrictor with a body, and its *form* says which of them name a colour or a shape.
A scene proposes topics that some of its objects fit, with every quantifier. Proposals are then
weighted, by form, quantifier and answer, until each form and quantifier is as often true as false.
A scene has one threshold for each vague quantifier.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from bigmost.base.seeding import create_rng
from bigmost.studies.most.captions import Caption, Predicate
from bigmost.studies.most.quantifiers import (
    ALWAYS_TRUE,
    THRESHOLD_LEVELS,
    QuantifierReference,
    resolve_quantifier,
)
from bigmost.studies.most.world import FORMS, TrainingScenes, World

FITTING_SCENE_COUNT = 8192
FITTING_ROUNDS = 40
EMPTY_TOPIC_WEIGHT = 1.0
"""Topics that no object fits are proposed as often, together, as this many objects."""
ALWAYS_TRUE_WEIGHT = 0.2
CHUNK_SIZE = 2048


def caption_pool(
    scenes: np.ndarray,
    pool: TrainingScenes,
    quantifiers: list[QuantifierReference],
    captions_per_scene: int,
    forms: list[str] | None,
) -> pd.DataFrame:
    rng = create_rng(pool.seed, "captions", pool.name)
    return sample_captions(scenes, pool.world, quantifiers, captions_per_scene, rng, forms or FORMS)


def sample_captions(
    scenes: np.ndarray,
    world: World,
    references: Sequence[QuantifierReference],
    captions_per_scene: int,
    rng: np.random.Generator,
    form_names: Sequence[str] = FORMS,
) -> pd.DataFrame:
    """Return `captions_per_scene` examples for every scene."""
    quantifiers, names = [*map(resolve_quantifier, references)], [*map(str, references)]
    level_count = THRESHOLD_LEVELS if any(each.is_vague for each in quantifiers) else 1
    levels = rng.spawn(1)[0].integers(level_count, size=len(scenes))
    forms = [topics for name, topics in _list_topics(world).items() if name in form_names]
    topics = [topic for form in forms for topic in form]
    counts = range(scenes.shape[1] + 1)
    # A scene's state on a topic: (form, level, objects that fit the restrictor, and the body too).
    truth = np.array(
        [
            [each.is_true(restricted, matching, level) for each in quantifiers]
            for level, restricted, matching in product(range(level_count), counts, counts)
        ]
    )

    def propose_topics(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        return _propose_topics(scenes[rows], forms, levels[rows], level_count)

    weights = _fit_weights(*propose_topics(slice(FITTING_SCENE_COUNT)), truth, names, len(forms))

    columns = []
    for start in range(0, len(scenes), CHUNK_SIZE):
        states, prior = propose_topics(slice(start, start + CHUNK_SIZE))
        topic = _sample_columns(prior * weights.sum(axis=1)[states], captions_per_scene, rng)
        state = np.take_along_axis(states, topic, axis=1).ravel()
        quantifier = _sample_columns(weights[state], 1, rng).ravel()
        columns.append((topic.ravel(), quantifier, truth[state % len(truth), quantifier]))
    topic, quantifier, answer = map(np.concatenate, zip(*columns, strict=True))

    distinct, inverse = np.unique(topic * len(quantifiers) + quantifier, return_inverse=True)
    sentences = [
        str(Caption(quantifiers[q], *topics[t]))
        for t, q in zip(*np.divmod(distinct, len(quantifiers)), strict=True)
    ]
    return pd.DataFrame(
        {
            "item": np.arange(len(answer)),
            "scene": np.repeat(np.arange(len(scenes)), captions_per_scene),
            "sentence": pd.Categorical.from_codes(inverse, sentences),
            "answer": answer,
            "quantifier": pd.Categorical.from_codes(quantifier, names),
        }
        | ({"threshold_level": np.repeat(levels, captions_per_scene)} if level_count > 1 else {})
    )


def _list_topics(world: World) -> dict[str, list[tuple[Predicate, Predicate]]]:
    colours = [Predicate(colour=colour) for colour in world.colours]
    shapes = [Predicate(shape=shape) for shape in world.shapes]
    topics = [
        [(Predicate(), colour) for colour in colours],
        [(Predicate(), shape) for shape in shapes],
        [(Predicate(), Predicate(c.colour, s.shape)) for c in colours for s in shapes],
        [(colour, shape) for colour in colours for shape in shapes],
        [(shape, colour) for colour in colours for shape in shapes],
    ]
    return dict(zip(FORMS, topics, strict=True))


def _propose_topics(
    scenes: np.ndarray,
    forms: list[list[tuple[Predicate, Predicate]]],
    levels: np.ndarray,
    level_count: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each scene's state on each topic, and how likely it is to propose that topic."""
    base = scenes.shape[1] + 1
    states, priors = [], []
    for form, topics in enumerate(forms):
        fit = np.stack([restrictor.match_objects(scenes) for restrictor, _ in topics], axis=1)
        matching = (fit & np.stack([body.match_objects(scenes) for _, body in topics], axis=1)).sum(
            axis=2
        )
        condition = form * level_count + levels[:, None]
        states.append((condition * base + fit.sum(axis=2)) * base + matching)
        prior = matching + EMPTY_TOPIC_WEIGHT / len(topics)
        priors.append(prior / prior.sum(axis=1, keepdims=True))
    return np.hstack(states), np.hstack(priors)


def _fit_weights(
    states: np.ndarray, prior: np.ndarray, truth: np.ndarray, quantifiers: Sequence[str], forms: int
) -> np.ndarray:
    """Return weights with axes (state, quantifier), by iterative proportional fitting."""
    sides = np.stack([~truth, truth])  # (answer, counts, quantifier)
    always_true = np.isin(quantifiers, ALWAYS_TRUE)
    by_answer = np.ones((2, forms, len(quantifiers)))
    for _ in range(FITTING_ROUNDS):
        weights = np.einsum("afq,acq->fcq", by_answer, sides).reshape(-1, len(quantifiers))
        exposure = prior / (prior * weights.sum(axis=1)[states]).sum(axis=1, keepdims=True)
        by_state = np.bincount(states.ravel(), exposure.ravel(), len(weights)).reshape(forms, -1)
        mass = by_answer * np.einsum("fc,acq->afq", by_state, sides)
        # Scale both answers to their geometric mean: a caption with one answer has weight near 0.
        mass += 1e-9
        by_answer *= np.sqrt(mass[::-1] / mass)
        by_answer[..., always_true] = ALWAYS_TRUE_WEIGHT
        by_answer[:, (mass.min(axis=0) < 2e-9) & ~always_true] = 1e-12
    return np.einsum("afq,acq->fcq", by_answer, sides).reshape(-1, len(quantifiers))


def _sample_columns(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw `count` columns for each row, in proportion to their weights."""
    bounds = weights.cumsum(axis=1)
    points = rng.random((len(weights), count)) * bounds[:, -1:]
    return (points[:, :, None] >= bounds[:, None]).sum(axis=2)
