"""The config that every study has: a base recipe, and models that state how they differ."""

from typing import Any, Self, get_args

from pydantic import model_validator

from bigmost.base.errors import InputError
from bigmost.config.architectures import get_options_class
from bigmost.config.fields import (
    Distinct,
    Export,
    ItemCount,
    Name,
    NonEmpty,
    merge_mappings,
    require_known,
)
from bigmost.config.recipe import Recipe
from bigmost.config.systems import System

DEFAULT_REFERENCE_MODEL = "film"


class ModelDefinition(Recipe):
    only: NonEmpty[Name] | None = None
    """Train this model on just these of the study's settings or training sets."""

    def applies_to(self, setting: str) -> bool:
        return self.only is None or setting in self.only

    @property
    def recipe(self) -> Recipe:
        return Recipe(features=self.features, network=self.network, training=self.training)


def _resolve_like(name: str, definitions: dict[str, Any], visited: tuple[str, ...] = ()) -> Any:
    """Merge a definition over the one that its `like` names."""
    changes = definitions[name]
    if not (isinstance(changes, dict) and "like" in changes):
        return changes
    other = str(changes["like"])
    require_known("model", [other], definitions)
    if name in visited:
        raise InputError(f"the model '{name}' is like itself; remove a 'like'")
    overrides = {key: value for key, value in changes.items() if key != "like"}
    return merge_mappings(_resolve_like(other, definitions, (*visited, name)), overrides)


def _inherit_recipe(base: dict[str, Any], changes: Any) -> Any:
    """Another architecture inherits just those of FiLM's options that it has too."""
    network = changes.get("network") if isinstance(changes, dict) else None
    if (
        isinstance(network, dict)
        and "architecture" in network
        and isinstance(base["network"], dict)
    ):
        options = get_options_class(str(network["architecture"]))
        shared = {
            key: base["network"][key] for key in base["network"] if key in options.model_fields
        }
        base = base | {"network": shared}
    return merge_mappings(base, changes)


class StudyConfig(Recipe):
    """The recipe at the top of a study is FiLM's, and the base of all its models."""

    models: Distinct[Name]
    """The models to train, from `model_definitions`. With `systems`, it may be empty."""
    reference_model: Name | None = DEFAULT_REFERENCE_MODEL
    """The model of the main tables and claims, which are omitted if `models` lacks it."""
    model_definitions: dict[Name, ModelDefinition]
    """By name: changes to `features`, `network` and `training`, and optionally `like`, `only`."""

    @model_validator(mode="before")
    @classmethod
    def _complete_definitions(cls, raw_value: Any) -> Any:
        """Complete the chosen models. The rest are dropped, as they need not fit this recipe."""
        if not (
            isinstance(raw_value, dict) and isinstance(raw_value.get("model_definitions"), dict)
        ):
            return raw_value
        base = {key: raw_value.get(key) for key in Recipe.model_fields}
        keys = {"like", *get_args(cls.model_fields["model_definitions"].annotation)[1].model_fields}
        selected = raw_value.get("models")
        selected = [str(name) for name in (selected if isinstance(selected, list) else [selected])]
        require_known("model", selected, raw_value["model_definitions"])
        for name, changes in raw_value["model_definitions"].items():
            # A mistyped path such as film.blocks reads as a name with a dot.
            is_definition = changes is None or (isinstance(changes, dict) and set(changes) <= keys)
            if "." in name and not is_definition:
                raise InputError(f"model_definitions.{name} takes only {', '.join(sorted(keys))}")
        definitions = {
            name: _inherit_recipe(base, _resolve_like(name, raw_value["model_definitions"]))
            for name in selected
        }
        return raw_value | {"model_definitions": definitions}

    @model_validator(mode="after")
    def _check_reference_model(self) -> Self:
        if not (self.models or self.get_systems()):
            raise InputError("models is empty; give at least one model or system")
        if self.reference_model not in (*self.models, DEFAULT_REFERENCE_MODEL, None):
            raise InputError(f"reference_model is '{self.reference_model}'; list it in models")
        if self.reference and self.model_definitions[self.reference].only:
            raise InputError(f"the reference model '{self.reference}' needs 'only: null'")
        return self

    @property
    def reference(self) -> str | None:
        """The reference model, if it is trained."""
        return self.reference_model if self.reference_model in self.models else None

    def get_systems(self) -> dict[str, System]:
        return {}

    def check_selection(self, is_selected: bool) -> None:
        """Raise if this section conflicts with whether `studies` lists the study."""


class SystemStudyConfig(StudyConfig):
    """The config of a study whose test items other systems can answer."""

    systems: dict[Name, System]
    """By name, pretrained models and files of answers to set beside the trained models."""
    system_items: ItemCount
    """The items of each test set that a pretrained model is asked."""
    export: Export

    def get_systems(self) -> dict[str, System]:
        return self.systems

    @model_validator(mode="after")
    def _check_system_names(self) -> Self:
        if duplicates := set(self.systems) & set(self.models):
            raise InputError(f"'{min(duplicates)}' names both a model and a system; rename one")
        return self
