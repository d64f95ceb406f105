"""The manual's pages, and the code in them."""

import re

from bigmost.locations import SHIPPED

PAGES = sorted([*SHIPPED.glob("*.md"), *SHIPPED.glob("docs/**/*.md"), *SHIPPED.glob("config/*.md")])


def list_code_blocks(language, pages=PAGES):
    """Return each code block's language and text, in order."""
    pattern = rf"(?s)```({language})\n(.*?)```"
    return [block for page in pages for block in re.findall(pattern, page.read_text())]


def save_example_files(directory):
    """Save the models that start with their path, and each config under its experiment's name."""
    for _, code in list_code_blocks("python"):
        if named := re.match(r"# (models/\w+\.py)", code):
            (directory / "models").mkdir(exist_ok=True)
            (directory / named[1]).write_text(code)
    for _, text in list_code_blocks("yaml"):
        if named := re.match(r"experiment: ([\w-]+)", text):
            (directory / f"{named[1]}.yaml").write_text(text)
