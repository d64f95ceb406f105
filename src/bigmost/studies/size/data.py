"""Specs of the size study's data: generated, or read from the authors' release."""

from bigmost.base.errors import InputError
from bigmost.base.lexicon import require_words, tokenize_sentence
from bigmost.specs.data import PoolSpec, VariantSpec
from bigmost.specs.runs import SettingSpec, SplitSpec
from bigmost.specs.sources import UserFiles, require_path
from bigmost.studies.size import people
from bigmost.studies.size.config import SizeConfig
from bigmost.studies.size.release_layout import ReleasedSplit, read_words
from bigmost.studies.size.world import PROBED_TESTS, Split, TestSet

GENERATE_SPLIT = "bigmost.studies.size.sampling:generate_split"
APPLY_SETTING = "bigmost.studies.size.swaps:apply_setting"
APPLY_PROBE = "bigmost.studies.size.sentences:apply_probe"
READ_SPLIT = "bigmost.studies.size.released:read_split"
READ_PEOPLE = "bigmost.studies.size.people:read_test_set"
READ_SETTING = "bigmost.studies.size.released:read_setting"

PROBES = ("swapped", "no-adjective")
RELEASED_NAMES = {"train": "train", "validation": "val"}


class SizeData:
    def __init__(self, config: SizeConfig, data_seed: int) -> None:
        self.config, self.data_seed = config, data_seed
        self.training_pools: dict[str, PoolSpec] = {}
        self.test_pools: dict[str, PoolSpec] = {}
        self.people_pools = self._build_people_pools() if config.people.path else {}
        self.checked_splits: set[ReleasedSplit] = set()

    def _build_people_pools(self) -> dict[str, PoolSpec]:
        release = people.PeopleRelease(
            require_path(str(self.config.people.path), "size.people.path")
        )
        if duplicates := set(people.TEST_SETS) & set(self.config.test_sets):
            raise InputError(
                f"size.people.path adds the test set '{min(duplicates)}'; rename yours"
            )
        pools = {}
        for name in people.TEST_SETS:
            count, files = len(release.read_items(name)), UserFiles(release.get_directory(name))
            pools[name] = PoolSpec(
                f"people-{name}", READ_PEOPLE, {"directory": files}, "size", count, files
            )
        return pools

    def build_setting(self, name: str, with_tests: bool = True) -> SettingSpec:
        train, validation = self._build_split(name, "train"), self._build_split(name, "validation")
        tests = self._build_tests(name) if with_tests else {}
        if self.config.malevic.path or self.people_pools:
            needed = [self._list_words(split) for split in (validation, *tests.values())]
            require_words(set().union(*needed), self._list_words(train), f"setting {name}")
        return SettingSpec(
            "size", name, train, validation, tests, self.config.list_permuted_colours()
        )

    def build_pool(
        self, name: str, source: TestSet, released: ReleasedSplit | None = None
    ) -> PoolSpec:
        if released:
            tables = [path for path in (released.questions, released.annotations) if path]
            values = {
                "directory": UserFiles(released.task_directory, tables),
                "name": released.name,
            }
            images = UserFiles(released.images) if released.images else None
            return PoolSpec(f"malevic-{name}", READ_SPLIT, values, "size", source.items, images)
        world = self.config.scenes
        if source.pairs == "all":  # `expected_pairs` has no effect, so it must not change the key
            world = world.model_copy(update={"expected_pairs": [f"big {s}" for s in world.shapes]})
        options = source.model_dump(exclude={"released"})
        split = Split(
            **options, name=name, seed=self.data_seed, world=world, scale=self.config.scale
        )
        return PoolSpec(
            name, GENERATE_SPLIT, {"split": split.model_dump(mode="json")}, "size", source.items
        )

    def _list_words(self, split: SplitSpec) -> set[str]:
        """Return the words of a split's sentences."""
        values = split.pool.values
        if split.variant and split.variant.function == READ_SETTING:
            return read_words(split.variant.values["path"].path)
        if split.pool.function == READ_PEOPLE:
            directory = values["directory"].path
            items = people.PeopleRelease(directory.parents[2]).read_items(directory.name)
            return {word for item in items for word in tokenize_sentence(item["sentence"])}
        if split.pool.function == READ_SPLIT:
            return read_words(ReleasedSplit(values["directory"].path, values["name"]).questions)
        task, world = values["split"]["task"], self.config.scenes
        words = ["biggest", "smallest"] if task == "SUP1" else ["a", "big", "small"]
        return {"the", "is", *words, *world.colours, *world.shapes, *["object"] * (task == "POS")}

    def _find_released(self, split: str, location: str | None) -> ReleasedSplit | None:
        malevic = self.config.malevic
        if not malevic.path or split not in (malevic.splits or [split]):
            return None
        if not location and not malevic.splits:
            return None
        if not location:
            raise InputError(
                f"'{split}' has no released version; leave it out of size.malevic.splits"
            )
        path = require_path(malevic.path, "size.malevic.path") / location
        released = ReleasedSplit(path.parent, path.name)
        if released not in self.checked_splits:
            released.check_files(split)
            self.checked_splits.add(released)
        return released

    def _build_split(self, name: str, split: str) -> SplitSpec:
        setting, dataset = self.config.setting_definitions[name], self.config.get_dataset(name)
        source = TestSet(task=dataset.task, pairs=dataset.pairs, items=getattr(dataset, split))
        location = dataset.released and f"{dataset.released}/{RELEASED_NAMES[split]}"
        released = self._find_released(split, location)
        if (label := f"{setting.dataset}-{split}") not in self.training_pools:
            self.training_pools[label] = self.build_pool(label, source, released)
        pool = self.training_pools[label]
        seeds = {} if released else {"data_seed": self.data_seed}
        if not setting.unexpected_percent:
            return SplitSpec(pool, seeds=seeds)
        if released and setting.released:
            if not (path := released.get_setting_path(setting.released)).exists():
                raise InputError(f"{path} is missing; leave '{name}' out of size.settings")
            values = {"path": UserFiles(path), "percent": setting.unexpected_percent}
            return SplitSpec(pool, VariantSpec(name, READ_SETTING, values, pool))
        seed = self.config.swap_seed
        shapes = setting.shapes and [*map(self.config.scale.substitute, setting.shapes)]
        values = {
            "setting": setting.model_dump() | {"shapes": shapes},
            "seed": seed,
            "stream": [name, split],
        }
        variant = VariantSpec(name, APPLY_SETTING, values, pool)
        return SplitSpec(pool, variant, seeds | {"swap_seed": seed})

    def _build_tests(self, setting: str) -> dict[str, SplitSpec]:
        tests = {}
        for name in self.config.get_dataset(setting).tests:
            if name not in self.test_pools:
                source = self.config.test_sets[name]
                released = self._find_released(name, source.released)
                self.test_pools[name] = self.build_pool(name, source, released)
            tests[name] = SplitSpec(pool := self.test_pools[name])
            for probe in PROBES if name in PROBED_TESTS else ():
                variant = VariantSpec(probe, APPLY_PROBE, {"probe": probe}, pool)
                tests[f"{name}-{probe}"] = SplitSpec(pool, variant, is_browsed=False)
        if self.config.get_dataset(setting).task == "SET+POS":
            tests |= {name: SplitSpec(pool) for name, pool in self.people_pools.items()}
        return tests
