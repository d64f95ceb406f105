"""Two studies of how vision-and-language models learn words of size and quantity."""

from bigmost.locations import VERSION
lazy from bigmost.api.experiment import LoadedExperiment, load_experiment
lazy from bigmost.api.scenes import Scene, generate_scene
lazy from bigmost.ask import TrainedRun
lazy from bigmost.base.errors import InputError
lazy from bigmost.experiment.scoring import score_answers

__all__ = [
    "InputError",
    "LoadedExperiment",
    "Scene",
    "TrainedRun",
    "generate_scene",
    "load_experiment",
    "score_answers",
]
__version__ = VERSION
