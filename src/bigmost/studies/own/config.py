"""The settings of a study of one's own images."""

from typing import Self

from pydantic import model_validator

from bigmost.base.errors import InputError
from bigmost.config.study import StudyConfig


class OwnConfig(StudyConfig):
    items: str | None
    """A CSV file with the columns `file`, `sentence`, `answer` and optionally `split`."""

    @model_validator(mode="after")
    def _check_values(self) -> Self:
        for name, model in self.model_definitions.items():
            if model.features.views > 1:
                raise InputError(f"features.views of '{name}' must be 1: views recolour images")
            if model.only:
                raise InputError(f"'{name}' cannot have 'only', as this study has no settings")
        return self

    def check_selection(self, is_selected: bool) -> None:
        if is_selected and not self.items:
            raise InputError("studies lists 'own', so own.items must name a CSV file")
        if self.items and not is_selected:
            raise InputError("own.items has no effect unless studies lists 'own'")
