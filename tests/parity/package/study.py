from bigmost.config.study import StudyConfig
from bigmost.specs.data import PoolSpec
from bigmost.specs.runs import SettingSpec, SplitSpec
from bigmost.studies.interface import Study

GENERATE_POOL = "bigmost.studies.parity.sampling:generate_pool"


class ParityConfig(StudyConfig):
    scene_count: int


class ParityStudy(Study[ParityConfig]):
    name, title = "parity", "Odd and even"
    config_class = ParityConfig
    headline_files = ("models.md",)

    def list_settings(self):
        return ["squares"]

    def build_setting(self, name, model):
        train, validation, test = map(self._build_split, ("train", "validation", "test"))
        return SettingSpec(self.name, name, train, validation, {"test": test})

    def _build_split(self, split):
        values = {
            "seed": self.common.data_seed,
            "split": split,
            "scene_count": self.config.scene_count,
        }
        return SplitSpec(PoolSpec(split, GENERATE_POOL, values, self.name, self.config.scene_count))


STUDY = ParityStudy
