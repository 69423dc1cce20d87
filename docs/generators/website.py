"""Builds the manual as a site.

The pages also link to source files, which a site does not have. So the pages are first copied, together with
every file that they link to, and each source file is shown as a page of its own.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml

DOCS = Path(__file__).resolve().parents[1]
ROOT = DOCS.parent
BUILD = ROOT / "out/manual"
LINK = re.compile(r"(?<=\]\()(?!https?:|#)[^)#]+")
LANGUAGES = {".py": "python", ".yaml": "yaml", ".toml": "toml"}
SOURCE_PAGE = "---\nsearch:\n  exclude: true\n---\n# `{name}`\n\n````{language}\n{text}````\n"


def place_of(file: Path) -> Path:
    """Returns where a file of the repository lies among the site's sources."""
    if file.parent == DOCS:
        return BUILD / "docs" / file.name
    place = BUILD / "docs/repository" / file.relative_to(ROOT)
    return place.with_name(f"{place.name}.md") if file.suffix in LANGUAGES else place


def copy_with_linked(file: Path) -> None:
    """Copies a file among the site's sources, and then all that it links to."""
    place = place_of(file)
    if place.exists():
        return
    place.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(file, place)

    def relinked(link: re.Match[str]) -> str:
        target = (file.parent / link[0]).resolve()
        if not target.is_file():
            sys.exit(f"{file.relative_to(ROOT)} links to {link[0]}, which is no file.")
        copy_with_linked(target)
        return os.path.relpath(place_of(target), place.parent)

    if file.suffix == ".md":
        place.write_text(LINK.sub(relinked, file.read_text(encoding="utf-8")), encoding="utf-8")
    elif language := LANGUAGES.get(file.suffix):
        text = file.read_text(encoding="utf-8")
        page = SOURCE_PAGE.format(name=file.relative_to(ROOT), language=language, text=text)
        place.write_text(page, encoding="utf-8")


def navigation() -> list[dict[str, Any]]:
    """Returns a part for each section of the index, with the pages that it links to."""
    _, *sections = (DOCS / "index.md").read_text(encoding="utf-8").split("\n## ")
    parts: list[dict[str, Any]] = [{"Contents": "index.md"}]
    for section in sections:
        pages = []
        for title, link in re.findall(r"\[([^]]+)\]\(([^)#]+)\)", section):
            place = place_of((DOCS / link).resolve())
            pages.append({title: place.relative_to(BUILD / "docs").as_posix()})
        parts.append({section.partition("\n")[0]: pages})
    return parts


def build() -> None:
    """Writes the site into out/manual/site. A link that leads nowhere ends the program with an error."""
    shutil.rmtree(BUILD, ignore_errors=True)
    for page in DOCS.glob("*.md"):
        copy_with_linked(page)
    shutil.copy(Path(__file__).with_suffix(".css"), BUILD / "docs")
    settings = yaml.safe_load(Path(__file__).with_suffix(".yml").read_text(encoding="utf-8"))
    (BUILD / "mkdocs.yml").write_text(yaml.safe_dump(settings | {"nav": navigation()}), encoding="utf-8")
    built = subprocess.run([sys.executable, "-m", "zensical", "build", "--strict"], cwd=BUILD, check=False)
    if built.returncode:
        sys.exit(built.returncode)
    print(f"Open {BUILD / 'site/index.html'}")


if __name__ == "__main__":
    build()
