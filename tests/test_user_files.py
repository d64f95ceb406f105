"""Users' CSV files of their own items."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from bigmost.base.errors import InputError
from bigmost.base.user_csv import read_rows
from bigmost.studies.own.items import read_items

CLEAN = "file,sentence,answer\n" + "".join(
    f"{n}.png,it is red,yes\n{n}.png,it is blue,no\n" for n in range(12)
)


@pytest.fixture
def read_text_items(tmp_path):
    for n in range(12):
        Image.new("L", (2, 2), n).save(tmp_path / f"{n}.png")

    def read(text, encoding="utf-8"):
        (tmp_path / "items.csv").write_bytes(text.encode(encoding))
        return read_items(tmp_path / "items.csv", seed=0)

    return read


@pytest.mark.parametrize(
    "transform",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t").replace("\n", "\r"),
        lambda text: "sep=;\n" + text.replace(",", ";"),
        lambda text: "My items,,\n\n" + text.replace("\n", ",,\n,,\n"),
        lambda text: text.replace(",", " , ").replace("it is", "it\xa0 is"),
        lambda text: text.replace("yes", "TRUE").replace("no", "0").replace("file", "File"),
        lambda text: "\n".join(",".join(line.split(",")[::-1]) for line in text.split("\n")),
        lambda text: text.replace("\n1.png", "\n.\\1.png"),
    ],
)
def test_csv_dialects_parse_to_the_same_items(read_text_items, transform):
    assert read_text_items(transform(CLEAN)) == read_text_items(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("answer", "label", "needs a header with these columns: file, sentence, answer"),
        ("answer", "answer,Answer", "two columns named 'answer'"),
        ("3.png,it is red,yes", "3.png,it is red,maybe", "line 8: 'answer' is 'maybe'; write yes"),
        ("3.png,it is red", "3.png,it is red, I think", "line 8: it has too many cells"),
        ("3.png,it is red", "3.png,", "line 8: 'sentence' is empty"),
        ("3.png,it is red", "3.png,=1+1", "line 8: a spreadsheet would run '=1\\+1'"),
        ("3.png,it is red", "3.png,it is" + " very" * 99, "line 8: a sentence must have 1 to 100"),
        ("3.png,it is red", '3.png,"it is red', "line 8"),
        ("3.png", "33.png", "line 8: there is no image at .*33.png"),
        ("answer", "answer,split", "line 2: unknown split ''"),
        (CLEAN[21:], "", "has no rows under its header"),
        (CLEAN[21:], "0.png,it is,yes\n" * 9, "gives 0 validation items"),
    ],
)
def test_an_invalid_file_raises_with_its_line_number(read_text_items, old, new, message):
    with pytest.raises(InputError, match=message):
        read_text_items(CLEAN.replace(old, new, 1))


def test_another_encoding_is_rejected(read_text_items):
    with pytest.raises(InputError, match="saved as UTF-8"):
        read_text_items(CLEAN.replace("red", "pâle"), "cp1252")


def test_an_accent_is_the_same_word_however_it_is_encoded(read_text_items):
    rows = [("train", "pâle"), ("validation", "pa\u0302le"), ("test", "PÂLE")] * 2
    text = "split,sentence,file,answer\n" + "".join(
        f"{s},{word},{n}.png,1\n" for n, (s, word) in enumerate(rows)
    )
    assert len(read_text_items(text)) == 6


def test_splits_share_no_image_and_hold_no_word_that_training_lacks(read_text_items):
    items = read_text_items(CLEAN + "".join(f"{n}.png,it is word{n},no\n" for n in range(4)))
    assert len({(item.picture, item.split) for item in items}) == 12
    assert {item.split for item in items if "word" in item.sentence} == {"train"}
    assert {item.split for item in items} == {"train", "validation", "test"}


def test_given_splits_are_kept_and_an_unknown_word_is_rejected(read_text_items):
    splits = ["Train", "val", "TEST"] * 2
    text = "split,file,sentence,answer\n" + "".join(
        f"{s},{n}.png,it is,1\n" for n, s in enumerate(splits)
    )
    assert [item.split for item in read_text_items(text)] == ["train", "validation", "test"] * 2
    with pytest.raises(InputError, match="line 8: no training sentence has the word 'teal'"):
        read_text_items(text + "test,9.png,it is teal,1")


def test_copies_of_an_image_stay_in_one_split(read_text_items, tmp_path):
    for n in range(12):
        Image.open(tmp_path / f"{n}.png").convert("RGBA").save(tmp_path / f"copy{n}.tiff")
    items = read_text_items(CLEAN + "".join(f"copy{n}.tiff,it is red,yes\n" for n in range(12)))
    assert [item.split for item in items[24:]] == [item.split for item in items[:24:2]]
    with pytest.raises(InputError, match=r"line 3: copy0.tiff is in test, .* pixels of 0.png"):
        read_text_items("split,file,sentence,answer\ntrain,0.png,it,1\ntest,copy0.tiff,it,1")


@pytest.mark.parametrize("name", ["Shot 9.41\u202fAM.png", "a  b.png"])
def test_a_file_name_keeps_its_whitespace(read_text_items, tmp_path, name):
    (tmp_path / "0.png").rename(tmp_path / name)
    assert read_text_items(CLEAN.replace("\n0.png", f"\n{name}"))[0].picture == name


CELLS = st.text('ab,;"<&%é', min_size=1)


@given(rows=st.lists(st.tuples(CELLS, CELLS), min_size=1), separator=st.sampled_from(",;\t"))
def test_what_pandas_writes_is_read_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.mktemp("csv") / "rows.csv"
    pd.DataFrame(rows, columns=["a", "b"]).to_csv(path, sep=separator, index=False)
    assert [tuple(row.cells.values()) for row in read_rows(path, ["a", "b"])] == rows
