"""The scorer must give what a plain forward pass does, and avoid four known mistakes."""

import json
import shutil
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image

from bigmost.base.errors import InputError
from bigmost.config.systems import System
from bigmost.runtime.hardware import choose_hardware
from bigmost.systems.loading import load_model
from bigmost.systems.pretrained import answer_questions
from bigmost.systems.scorer import Scorer, Sharing
from tests.tiny_models import save_tiny_model

IMAGES = [Image.new("RGB", (48, 48), colour) for colour in ("red", "blue")]
PROMPTS = ["the red circle is big", "a square", "the blue circle is a small circle of the square"]


def load_scorer(directory, precision="float32", **options):
    options = System(model=str(directory), **options)
    return Scorer(*load_model(directory, options, choose_hardware("cpu", precision)), options.words)


@torch.no_grad()
def score_plainly(scorer, image, prompt):
    probabilities = scorer.model(**scorer.prepare_inputs(image, prompt)).logits[0, -1].softmax(-1)
    return [probabilities[tokens].sum().item() for tokens in scorer.tokens]


def assert_matches_plain_loop(scorer):
    actual = np.array([scorer.score_prompts(image, PROMPTS) for image in IMAGES])
    expected = np.array(
        [[score_plainly(scorer, image, each) for each in PROMPTS] for image in IMAGES]
    )
    assert actual == pytest.approx(expected, rel=1e-3)
    assert not np.allclose(actual[0], actual[1], rtol=0.01), "the image must matter"


@pytest.mark.parametrize("family", ["idefics3", "llava"])
@pytest.mark.parametrize(
    ("precision", "sharing"), [("float32", Sharing.PREFIX), ("bfloat16", Sharing.ENCODING)]
)
def test_prompts_of_any_length_share_one_encoding_of_the_image(
    tmp_path, family, precision, sharing
):
    scorer = load_scorer(save_tiny_model(tmp_path, family), precision)
    assert_matches_plain_loop(scorer)
    assert scorer.sharing is sharing
    calls = []
    scorer.model.get_encoder("image").register_forward_hook(lambda *_: calls.append(1))
    scorer.score_prompts(IMAGES[0], PROMPTS)
    assert len(calls) == 1


def test_a_model_that_ignores_a_cached_encoding_is_given_the_image(tiny_model):
    scorer = load_scorer(tiny_model, "bfloat16")
    generate = scorer.model.generate
    scorer.model.generate = lambda mm_encoder_outputs=None, **inputs: generate(**inputs)
    assert_matches_plain_loop(scorer)
    assert scorer.sharing is Sharing.NOTHING


def test_the_chat_template_is_applied_and_every_spelling_counts(tiny_model):
    scorer = load_scorer(tiny_model)
    name_tokens = scorer.processor.tokenizer.convert_ids_to_tokens
    assert [*map(name_tokens, scorer.tokens)] == [
        ["yes", "Yes", "Ġyes", "ĠYes"],
        ["no", "No", "ĠNo"],
    ]
    tokens = name_tokens(scorer.prepare_inputs(IMAGES[0], "big")["input_ids"][0])
    assert (tokens[0], tokens[-2:]) == ("user", ["big", "assistant"])


def test_close_logits_do_not_tie_in_bfloat16(tiny_model):
    scorer = load_scorer(tiny_model, "bfloat16", words=("big", "small"))
    weight, ((big,), (small,)) = scorer.model.get_output_embeddings().weight.data, scorer.tokens
    weight[small] = weight[big]
    weight[big, 0], weight[small, 0] = 1e-4, -1e-4
    scores = scorer.score_prompts(IMAGES[0], PROMPTS)
    assert (scores[:, 0] != scores[:, 1]).all()


def test_processor_options_take_effect(tiny_model):
    def count_tiles(**options):
        inputs = load_scorer(tiny_model, processor=options).prepare_inputs(IMAGES[0], "big")
        return inputs["pixel_values"].shape[1]

    assert (count_tiles(), count_tiles(do_image_splitting="False")) == (5, 1)
    with pytest.raises(InputError, match="did you mean 'do_image_splitting'"):
        count_tiles(do_image_spliting="false")


def test_a_model_that_does_not_fit_in_memory_is_named_before_it_loads(tiny_model):
    with (
        mock.patch("psutil.virtual_memory", return_value=SimpleNamespace(available=1000)),
        pytest.raises(InputError, match=rf"{tiny_model} needs .* set 'dtype: bfloat16'"),
    ):
        load_scorer(tiny_model)


def test_remote_code_runs_only_if_the_config_asks_for_it(tiny_model, tmp_path):
    directory = shutil.copytree(tiny_model, tmp_path / "model")
    (directory / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "custom.Config", "AutoModelForImageTextToText": "custom.Model"}
    (directory / "config.json").write_text(
        json.dumps({"model_type": "custom", "auto_map": classes})
    )
    with pytest.raises(InputError, match="set 'trust_remote_code: true'"):
        load_scorer(directory)
    assert not (tmp_path / "ran").exists()


def test_an_interrupted_shard_resumes_with_the_same_answers(tiny_model, tmp_path):
    scorer = load_scorer(tiny_model)
    questions = pd.DataFrame({"scene": [0, 0, 1], "sentence": PROMPTS, "item": range(3)})
    questions = questions.assign(kind="test", test_set="x", answer=True)

    def answer(name):
        images = enumerate(map(np.asarray, IMAGES))
        templates = {"plain": "{sentence}", "longer": "is {sentence} {of}"}
        return answer_questions(scorer, templates, questions, images, tmp_path / name)

    expected = answer("whole")
    (tmp_path / "cut").write_bytes((tmp_path / "whole").read_bytes()[:-9])
    with mock.patch.object(scorer, "score_prompts", wraps=scorer.score_prompts) as spy:
        assert answer("cut").equals(expected)
    assert (spy.call_count, len(expected)) == (1, 6)
    assert expected["answer_mass"].between(0, 1, "neither").all()
