"""The report, in a browser."""

import re
import shutil
from urllib.parse import unquote

import pytest
from playwright.sync_api import sync_playwright

from bigmost.locations import VERSION

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")


@pytest.fixture(scope="module")
def project(smoke):
    return smoke[0]


@pytest.fixture(scope="module")
def open_report(project):
    if not BROWSER:
        pytest.skip("neither chromium nor google-chrome is on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER)

        def open_report(experiment, width=1200, project=project):
            page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
            problems, address = (
                [],
                (project.directory / "results" / experiment / "report.html").as_uri(),
            )
            page.on("pageerror", lambda error: problems.append(error))
            page.on("request", lambda request: problems.append(request.url))
            page.goto(address)
            assert [each for each in problems if not str(each).startswith("data:")] == [address]
            return page

        yield open_report


@pytest.mark.parametrize("width", [390, 1200])
def test_the_report_is_self_contained_and_fits_the_viewport(project, open_report, width):
    page = open_report("smoke", width)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    assert page.locator("figure").count() == len(
        list(project.directory.glob("results/smoke/*/figures/*.png"))
    )
    assert "These numbers are not results" in page.inner_text("header")
    unseen = project.read_table("smoke/size/table1.csv").query(
        "setting == 'A' and test_set == 'unseen'"
    )
    assert f"in A is {unseen['mean'].item():.3f}, with a 95 %" in page.inner_text("#findings")
    claims = [project.read_table(f"smoke/{study}/claims.csv") for study in ("size", "most")]
    verdicts = page.locator(".verdict").all_inner_texts()
    assert verdicts == [verdict for table in claims for verdict in table["verdict"]]
    assert "not evaluated" in verdicts


def select_filters(page, **choices):
    for name, value in choices.items():
        page.select_option(f"[name={name}]", value)


def read_counts(page):
    """Return the number of matching items, and the number in the page."""
    return [
        int(count.replace(",", "")) for count in re.findall(r"[\d,]+", page.inner_text("#count"))
    ]


def read_errors(project, model, setting, test, study="size"):
    rows = project.read_table(f"smoke/{study}/runs/{model}/{setting}/seed0/predictions/{test}.csv")
    return rows.query("(probability > 0.5) != answer")


def test_the_browser_filters_by_setting_pair_and_outcome(project, open_report):
    page = open_report("smoke")
    select_filters(page, test="size: unseen", setting="H", pair="big square", outcome="film wrong")
    errors = read_errors(project, "film", "H", "unseen").query("noun == 'square'")
    assert read_counts(page) == [len(errors), min(12, len(errors))]
    ids = page.locator(".card .id").all_inner_texts()
    assert set(ids) <= {f"unseen-{item}" for item in errors["item"]}
    assert page.locator(".card .wrong", has_text="film").count() == len(ids) > 0
    assert page.locator(".card p", has_text="text-only").count() == len(ids)

    select_filters(page, test="most: stimuli", outcome="any")
    page.click("#more")
    assert page.locator(".card").count() == 40


def test_the_browser_counts_all_errors_and_shows_some_of_each_cell(project, open_report):
    page = open_report("smoke")
    errors = read_errors(project, "film", "Q-half", "stimuli", "most")
    select_filters(page, test="most: stimuli", outcome="film wrong")
    assert read_counts(page)[0] == len(errors)
    for (layout, control), rows in errors.query("fewer == 7").groupby(["layout", "control"]):
        select_filters(page, layout=layout, control=control, ratio="7:8")
        assert read_counts(page) == [len(rows), min(3, len(rows))]


def test_some_model_wrong_omits_the_blind_controls(project, open_report):
    page = open_report("smoke")
    select_filters(page, test="size: seen", setting="H", outcome="some model wrong")
    film, blind = (set(read_errors(project, m, "H", "seen")["item"]) for m in ("film", "text-only"))
    assert read_counts(page)[0] == len(film) < len(film | blind)


def test_back_and_reload_restore_the_filters_with_their_cards(open_report):
    def read_state():
        selected = page.locator("#filters option:checked").all_inner_texts()
        return selected, page.locator(".card .id").all_inner_texts()

    page = open_report("smoke")
    select_filters(page, test="most: stimuli", layout="paired")
    expected = read_state()
    select_filters(page, test="size: hard")
    assert read_state() != expected
    page.go_back()
    assert read_state() == expected
    page.reload()
    assert read_state() == expected


def test_a_phone_can_enlarge_images_and_keeps_row_labels_and_whole_words(open_report):
    page = open_report("smoke", 390)
    for selector, min_width in (("#size-figure2 .zoom", 800), (".card .zoom", 340)):
        page.click(selector)
        assert page.locator("#zoom img").bounding_box()["width"] > min_width
        page.click("#zoom button")
        assert page.locator("#zoom").is_hidden()

    label = page.locator("#size-table1 th[scope=row]").first
    left = label.bounding_box()["x"]
    assert page.locator("#size-table1 .scroll").evaluate(
        "(box) => (box.scrollLeft = 999) && box.scrollLeft"
    )
    assert label.bounding_box()["x"] == left
    overflows = "(boxes) => boxes.map((box) => box.scrollWidth > box.clientWidth)"
    assert set(page.locator("#departures :is(.scroll, td)").evaluate_all(overflows)) == {False}


def test_the_theme_follows_the_system(open_report):
    page, brightness = open_report("smoke"), {}
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours = page.evaluate(
            "['color', 'backgroundColor'].map((name) => getComputedStyle(document.body)[name])"
        )
        brightness[scheme] = [int(re.search(r"\d+", colour)[0]) > 128 for colour in colours]
    assert brightness == {"light": [False, True], "dark": [True, False]}


def test_tables_and_figures_have_numbers_anchors_and_links_to_their_files(project, open_report):
    page = open_report("smoke")
    for kind, selector in (("Table", ".table"), ("Figure", "figure")):
        expected = [f"{kind} {index + 1}." for index in range(page.locator(selector).count())]
        assert page.locator(f"{selector} .number").all_inner_texts() == expected
    assert page.inner_text("#size-table1 .number") == "Table 1."
    assert page.inner_text("#size-figure5 .number") == "Figure 5."
    assert page.locator("#size-table1 .file").all_inner_texts() == ["CSV", "LaTeX"]
    assert page.locator("#size-figure2 .file").all_inner_texts() == ["CSV", "PDF"]
    for target in page.locator("a").evaluate_all(
        "(links) => links.map((a) => a.getAttribute('href'))"
    ):
        if target.startswith("#"):
            assert page.locator(target).count() == 1, target
        else:
            assert (project.directory / "results/smoke" / unquote(target)).is_file()

    cell = project.read_table("smoke/size/table1.csv").iloc[0]
    interval = page.inner_text("#size-table1 + .table td")
    assert interval == f"{cell['low']:.2f} to {cell['high']:.2f}"


def test_the_config_under_provenance_reruns_the_experiment(smoke_copy, open_report):
    page = open_report("smoke")
    provenance = page.inner_text("#provenance dl")
    assert re.search(
        rf"snakemake --cores 8\s+date\s+\d{{4}}-.* UTC\s+version\s+{VERSION}", provenance
    )
    (smoke_copy.directory / "shown.yaml").write_text(page.text_content("#provenance pre"))
    assert smoke_copy.configure({}).count_scheduled_jobs()["train"] > 0
    assert not smoke_copy.count_scheduled_jobs("--configfile", "shown.yaml")


def test_the_report_escapes_user_sentences(own_project, open_report):
    sentence = "The </script><b>_50%_</b> &amp; shape"
    own_project.edit_file("config/examples/own-images/items.csv", "The shape", sentence)
    own_project.run()
    assert (
        open_report("smoke", project=own_project)
        .inner_text(".sentence >> nth=0")
        .startswith(sentence)
    )
