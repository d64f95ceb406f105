"""Vision-language models with random weights, small enough to run in milliseconds."""

import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

WORDS = "yes no Yes No the a is of big small red blue green circle square user assistant"
SPECIAL = [
    "<pad>",
    "<unk>",
    "<image>",
    "<fake_token_around_image>",
    "<global-img>",
    "<end_of_utterance>",
]
CHAT_TEMPLATE = (
    "{% for message in messages %}user {% for part in message['content'] %}"
    "{{ '<image>' if part['type'] == 'image' else ' ' + part['text'] }}{% endfor %}{% endfor %}"
    "{% if add_generation_prompt %} assistant{% endif %}"
)
LAYERS = {
    "hidden_size": 16,
    "intermediate_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}


def build_tokenizer():
    words = [*SPECIAL, *WORDS.split(), "Ġyes", "ĠYes", "ĠNo"]
    vocabulary = {word: index for index, word in enumerate(words)}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        pad_token="<pad>",
        unk_token="<unk>",
        extra_special_tokens=SPECIAL[2:],
    )


def save_tiny_model(directory, family="idefics3"):
    tokenizer = build_tokenizer()
    text = {
        "model_type": "llama",
        "vocab_size": len(tokenizer),
        "pad_token_id": 0,
        "initializer_range": 0.3,
    }
    text |= LAYERS | {"num_key_value_heads": 2, "bos_token_id": None, "eos_token_id": None}
    vision = LAYERS | {"image_size": 32, "patch_size": 8, "initializer_range": 0.3}
    parts = {
        "text_config": text,
        "vision_config": vision,
        "image_token_id": 2,
        "initializer_range": 0.3,
    }
    if family == "idefics3":
        config = transformers.Idefics3Config(**parts, scale_factor=2, pad_token_id=0)
        sizes = {"size": {"longest_edge": 64}, "max_image_size": {"longest_edge": 32}}
        processor = transformers.Idefics3Processor(
            transformers.Idefics3ImageProcessor(**sizes),
            tokenizer,
            image_seq_len=4,
            chat_template=CHAT_TEMPLATE,
        )
    else:  # with no chat template
        config = transformers.LlavaConfig(**parts, vision_feature_layer=-1)
        images = transformers.CLIPImageProcessor(size=32, crop_size=32)
        processor = transformers.LlavaProcessor(
            images,
            tokenizer,
            patch_size=8,
            vision_feature_select_strategy="default",
            num_additional_image_tokens=1,
        )
    torch.manual_seed(0)
    transformers.AutoModelForImageTextToText.from_config(config).save_pretrained(directory)
    processor.save_pretrained(directory)
    return directory
