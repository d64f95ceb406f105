"""A trained model in one safetensors file, with its recipe and vocabulary as metadata."""

import json
from dataclasses import dataclass

from pydantic import ValidationError
from safetensors import safe_open
from safetensors.torch import save

from bigmost.base.errors import InputError
from bigmost.base.files import StrPath, check_format_version, wrap_read_errors, write_atomically
from bigmost.config.recipe import Recipe, parse_stored_recipe
from bigmost.models.interface import Inputs, Model, build_model
from bigmost.training.vocabulary import SPECIAL_TOKENS, Vocabulary

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Learner:
    model: Model
    recipe: Recipe
    vocabulary: Vocabulary


def create_learner(recipe: Recipe, vocabulary: Vocabulary, fast_paths: bool = True) -> Learner:
    features = recipe.features
    inputs = Inputs(
        features.shape[-1], [*SPECIAL_TOKENS, *vocabulary.words], fast_paths, features.objects
    )
    return Learner(build_model(recipe.network, inputs), recipe, vocabulary)


def save_learner(learner: Learner, path: StrPath) -> None:
    description = {
        "format_version": FORMAT_VERSION,
        "recipe": learner.recipe.model_dump(),
        "words": learner.vocabulary.words,
    }
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(
            save(learner.model.cpu().state_dict(), {"bigmost": json.dumps(description)})
        )


def load_learner(path: StrPath) -> Learner:
    with wrap_read_errors(path), safe_open(path, "pt") as file:
        metadata, names = file.metadata() or {}, file.keys()
        state = {name: file.get_tensor(name) for name in names}
    if "bigmost" not in metadata:
        raise InputError(f"{path} has no recipe in its metadata, so bigmost did not write it")
    description = json.loads(metadata["bigmost"])
    check_format_version(path, description["format_version"], FORMAT_VERSION)
    try:
        recipe = parse_stored_recipe(description["recipe"])
    except ValidationError as error:
        raise _build_mismatch_error(path, error.errors()[0]["msg"]) from error
    learner = create_learner(recipe, Vocabulary(description["words"]))
    try:
        learner.model.load_state_dict(state)
    except RuntimeError as error:
        raise _build_mismatch_error(path, " ".join(str(error).split())) from error
    return learner


def _build_mismatch_error(path: StrPath, cause: str) -> InputError:
    return InputError(
        f"{path} is intact, but does not fit the code of its architecture ({cause}); load it in "
        "the project directory, with the version of that code which trained it"
    )
