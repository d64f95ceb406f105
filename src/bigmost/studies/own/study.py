"""The runs on the user's own images."""

from functools import cached_property

from bigmost.specs.data import PoolSpec
from bigmost.specs.runs import SettingSpec
from bigmost.specs.sources import UserFiles, require_path
from bigmost.studies.interface import Study
from bigmost.studies.own.config import OwnConfig
from bigmost.studies.own.items import SPLITS, read_items
from bigmost.studies.splits import specify_split

READ_ITEMS = "bigmost.studies.own.items:read_pool"


class OwnStudy(Study[OwnConfig]):
    name, title, order = "own", "Your own images", 2
    config_class = OwnConfig
    headline_files = ("models.md",)

    def list_settings(self) -> list[str]:
        return ["items"] if self.config.items else []

    @cached_property
    def pool(self) -> PoolSpec:
        path, seed = require_path(str(self.config.items), "own.items"), self.common.data_seed
        items = read_items(path, seed, check_pixels=False)
        files = list(dict.fromkeys(path.parent / item.picture for item in items))
        values, images = {"path": UserFiles(path), "seed": seed}, UserFiles(path.parent, files)
        return PoolSpec("items", READ_ITEMS, values, self.name, len(files), images)

    def build_setting(self, name: str, model: str) -> SettingSpec:
        seed = self.common.data_seed
        train, validation, test = (specify_split(self.pool, s, data_seed=seed) for s in SPLITS)
        return SettingSpec(self.name, name, train, validation, {"test": test})

    def check_inputs(self) -> None:
        if self.config.items:
            read_items(self.pool.values["path"].path, self.common.data_seed)


STUDY = OwnStudy
