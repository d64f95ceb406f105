import io
from unittest import mock

import numpy as np
import pytest
import timm
import torch
import torchvision
from PIL import Image
from safetensors.torch import load_file

from bigmost.base.errors import InputError
from bigmost.base.lexicon import tokenize_sentence
from bigmost.config.features import Features
from bigmost.locations import parse_backbone
from bigmost.runtime.hardware import choose_hardware
from bigmost.scenes.records import COLOUR_CODE
from bigmost.scenes.render import render_scenes
from bigmost.vision.backbones import Backbone
from bigmost.vision.download import fetch_hub_file
from bigmost.vision.features import write_shard
from bigmost.vision.image_files import decode_image, read_images
from bigmost.vision.store import ShardedArray, write_array
from bigmost.vision.views import (
    apply_symmetry,
    augment_examples,
    augment_images,
    sample_colour_permutations,
)
from tests.fixtures import encode_png, generate_size_split, write_archive

FLOAT32 = choose_hardware("cpu", "float32")


@pytest.fixture(scope="module")
def split(config):
    return generate_size_split(config.size.scenes, 40, pairs="expected")


def create_features(backbone="resnet18", stage=2, pixels=64, grid=None, views=1):
    return Features(pixels=pixels, backbone=backbone, stage=stage, grid=grid, views=views)


def compute_reference_features(resnet, images, stage):
    pixels = torch.from_numpy(images).permute(0, 3, 1, 2) / 255
    maps = torchvision.transforms.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))(pixels)
    with torch.no_grad():
        return torch.nn.Sequential(*list(resnet.eval().children())[: 4 + stage])(maps).permute(
            0, 2, 3, 1
        )


@pytest.mark.parametrize("stage", [1, 2, 3, 4])
@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 0.001), ("bfloat16", 0.05)])
def test_the_optimised_backbone_matches_torchvision(resnet18, split, stage, precision, tolerance):
    resnet = torchvision.models.resnet18()
    resnet.load_state_dict(load_file(resnet18))
    images, features = render_scenes(split[0][:2], 50), create_features(stage=stage, pixels=50)
    expected = compute_reference_features(resnet, images, stage)
    actual = Backbone(features, resnet18, choose_hardware("cpu", precision))(
        torch.from_numpy(images)
    )
    assert actual.shape[1:] == features.shape
    assert (actual - expected).norm() < tolerance * expected.norm()


def test_resnet101_loads_from_a_local_pytorch_file(split, tmp_path):
    resnet = torchvision.models.resnet101()
    for name, weight in resnet.named_parameters():
        if name.endswith("bn3.weight"):
            weight.data.fill_(0.1)  # at 1, the features overflow float16
    torch.save(resnet.state_dict(), tmp_path / "resnet101.pth")
    images = render_scenes(split[0][:1], 224)
    backbone = Backbone(create_features("resnet101", 3, 224), tmp_path / "resnet101.pth", FLOAT32)
    actual, expected = (
        backbone(torch.from_numpy(images)),
        compute_reference_features(resnet, images, 3),
    )
    assert actual.shape == (1, 14, 14, 1024)
    assert (actual - expected).norm() < 0.001 * expected.norm()


@pytest.mark.parametrize(
    ("name", "stage", "shape"),
    [
        ("test_vit", 2, (4, 4, 64)),
        ("test_convnext", 0, (16, 16, 24)),
        ("test_resnet", 2, (8, 8, 48)),
        ("swin_tiny_patch4_window7_224", 1, (8, 8, 192)),
    ],
)
def test_a_timm_backbone_gives_timms_features_with_its_own_preprocessing(
    split, tmp_path, name, stage, shape
):
    features, images = create_features(name, stage), render_scenes(split[0][:2], 64)
    size = {"img_size": 64} if name.startswith(("test_vit", "swin")) else {}
    torch.save(timm.create_model(name, **size).state_dict(), tmp_path / "weights.pth")
    reference = timm.create_model(
        name,
        pretrained=True,
        pretrained_cfg_overlay={"file": str(tmp_path / "weights.pth")},
        features_only=True,
        out_indices=[stage],
        **size,
    ).eval()
    options = timm.data.resolve_model_data_config(reference)
    normalise = torchvision.transforms.Normalize(options["mean"], options["std"])
    (expected,) = reference(normalise(torch.from_numpy(images).permute(0, 3, 1, 2) / 255))
    expected = expected if name.startswith("swin") else expected.permute(0, 2, 3, 1)
    actual = Backbone(features, tmp_path / "weights.pth", FLOAT32)(torch.from_numpy(images))
    assert actual.shape[1:] == features.shape == shape
    assert (actual - expected).norm() < 0.001 * expected.norm()


def test_a_backbone_is_named_with_its_weights_and_fetched_at_its_revision():
    features = create_features("timm/vit_small_patch14_dinov2@4610ca1", pixels=56)
    assert parse_backbone(features.backbone) == ("vit_small_patch14_dinov2.lvd142m", "4610ca1")


@pytest.mark.parametrize(
    ("name", "stage", "message"),
    [
        ("resnet500", 2, "unknown backbone 'resnet500': did you mean 'resnet50'"),
        ("resnet18", 5, "resnet18 has no features at stage 5"),
        ("test_vit", 40, "has no features at stage 40"),
        ("resnet18@../x", 2, "must be a commit or a tag"),
    ],
)
def test_a_backbone_that_cannot_work_is_refused(name, stage, message):
    with pytest.raises(ValueError, match=message):
        create_features(name, stage)


def test_weights_of_another_backbone_are_rejected(resnet18):
    with pytest.raises(InputError, match="the weights of resnet50"):
        Backbone(create_features("resnet50"), resnet18, FLOAT32)


def test_a_legacy_pth_file_is_rejected_with_its_replacement(tmp_path):
    path = tmp_path / "resnet18.pth"
    state = torchvision.models.resnet18().state_dict()
    torch.save(state, path, _use_new_zipfile_serialization=False)
    with pytest.raises(InputError, match=r"Older \.pth files .*/timm/resnet18\.tv_in1k"):
        Backbone(create_features(), path, FLOAT32)


def test_a_view_recolours_image_and_sentence_alike(config, split):
    (scenes, examples), colours = split, config.size.scenes.colours
    orders = sample_colour_permutations(len(scenes), 8, len(colours))
    viewed = augment_images(render_scenes(scenes, 64), orders, colours)
    sentences = augment_examples(examples, 8, colours)
    assert len({image.tobytes() for image in viewed}) == 8 * len(scenes)
    for view in range(8):
        recoloured = scenes.copy()
        for index, colour in enumerate(colours):
            new = np.array([COLOUR_CODE[colours[i]] for i in orders[:, view, index]])
            recoloured["colour"] = np.where(
                scenes["colour"] == COLOUR_CODE[colour], new[:, None], recoloured["colour"]
            )
        assert (
            viewed[view::8] != apply_symmetry(render_scenes(recoloured, 64), view)
        ).mean() < 0.0005
        for old, new, item, sentence in zip(
            scenes, recoloured, examples.itertuples(), sentences["sentence"][view::8], strict=True
        ):
            _, colour, *rest = tokenize_sentence(sentence)
            assert rest == tokenize_sentence(item.sentence)[2:]
            assert (
                (old["colour"] == COLOUR_CODE[item.colour])
                == (new["colour"] == COLOUR_CODE[colour])
            ).all()


def test_features_do_not_depend_on_the_number_of_shards(config, resnet18, split, tmp_path):
    write_array([(0, render_scenes(split[0], 32))], 40, tmp_path / "images.npy")
    stores = []
    for shards in (1, 3):
        paths = [tmp_path / f"{shards}-{shard}.npy" for shard in range(shards)]
        for shard, path in enumerate(paths):
            options = (
                create_features(pixels=32, grid=2, views=4),
                config.size.scenes.colours,
                resnet18,
                FLOAT32,
            )
            write_shard(ShardedArray([tmp_path / "images.npy"]), *options, shard, shards, path)
        stores.append(ShardedArray(paths))
    rows = np.random.default_rng(0).permutation(160)
    assert stores[1].shape == (160, 2, 2, 128)
    np.testing.assert_allclose(stores[0][rows], stores[1][rows], atol=2e-3)


def test_a_file_of_a_later_format_is_rejected(tmp_path):
    write_array([(0, np.zeros((2, 3)))], 2, tmp_path / "a.npy", format_version=2)
    with pytest.raises(InputError, match="format version 2"):
        ShardedArray([tmp_path / "a.npy"])


def encode_image(image, kind="PNG", **options):
    content = io.BytesIO()
    image.save(content, kind, **options)
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "rgb"),
    [
        (encode_image(Image.new("RGBA", (8, 8), (200, 100, 0, 128))), (100, 50, 0)),
        (encode_image(Image.new("RGB", (8, 8), (0, 255, 0)).convert("P")), (0, 255, 0)),
        (encode_image(Image.new("I;16", (8, 8), 0x4000)), (64, 64, 64)),
        (encode_image(Image.new("I;16", (8, 8), 0x8000), transparency=0x8000), (0, 0, 0)),
        (encode_image(Image.new("I;16B", (8, 8), 0x4000), "TIFF"), (64, 64, 64)),
        (encode_image(Image.new("RGB", (8, 8), (255, 0, 0)), "JPEG"), (255, 0, 0)),
    ],
    ids=["alpha", "palette", "16 bits", "transparent 16 bits", "big-endian", "JPEG"],
)
def test_image_modes_decode_to_the_displayed_colour(content, rgb):
    assert decode_image(content, "image", 4)[2, 2] == pytest.approx(rgb, abs=1)


@pytest.mark.parametrize("mode", ["F", "I"])
def test_an_image_with_no_defined_range_is_rejected(mode):
    with pytest.raises(InputError, match="has 32-bit pixels"):
        decode_image(encode_image(Image.new(mode, (8, 8), 1), "TIFF"), "image", 4)


def test_the_download_is_of_the_pinned_revision():
    with mock.patch("bigmost.vision.download.hf_hub_download") as download:
        fetch_hub_file("resnet18")
    assert download.call_args.kwargs["revision"] == "bbd144b3e5565108aad885f145491d11bc6ce807"


def test_a_wide_image_is_padded_and_not_stretched():
    image = decode_image(encode_image(Image.new("RGB", (16, 8), "white")), "image", 8)
    assert image[:, 0, 0].tolist() == [0, 0, 255, 255, 255, 255, 0, 0]


def test_missing_images_are_counted_and_named(tmp_path):
    write_archive(tmp_path / "a.tar.gz", {"0.png": encode_png(np.zeros((4, 4, 3), np.uint8))})
    with pytest.raises(InputError, match=r"lacks 2 images, such as 1\.png"):
        list(read_images(tmp_path / "a.tar.gz", ["0.png", "1.png", "2.png"], 4))
