"""constraints.txt holds the versions that `make` installs."""

import re
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
LINES = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#")]


def test_each_package_has_one_bare_version():
    assert [line for line in LINES if not re.fullmatch(r"[a-z0-9-]+==[\w.]+", line)] == []
    assert len({line.partition("==")[0] for line in LINES}) == len(LINES)


def test_every_dependency_has_a_version_within_its_bounds():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    project, versions = settings["project"], dict(line.split("==") for line in LINES)
    groups = [
        project["dependencies"],
        *project["optional-dependencies"].values(),
        *settings["dependency-groups"].values(),
    ]
    for requirement in (Requirement(line) for group in groups for line in group):
        name = canonicalize_name(requirement.name)
        if name != project["name"]:
            assert name in versions, f"Run `make constraints` to add {name}."
            assert versions[name] in requirement.specifier, name
