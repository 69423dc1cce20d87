"""A wheel holds all that the code reads, and declares all that it imports."""

import ast
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PACKAGES = ("calibration", "fishbait", "terminal_sim")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
BROUGHT_BY = {"solara-ui": "solara"}
"""By the distribution that holds a module, the one by whose name it is installed."""


def files_in(folder):
    paths = [path.relative_to(ROOT) for path in (ROOT / folder).rglob("[!.]*") if path.is_file()]
    return {path.as_posix() for path in paths if "__pycache__" not in path.parts}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def test_a_wheel_holds_each_file_of_the_packages_and_of_the_bundled_studies_and_no_other(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    studies = {f"terminal_sim/{name}" for name in files_in("data")}
    assert held == studies.union(*map(files_in, PACKAGES))


def test_each_library_that_is_imported_is_a_dependency_or_an_extra():
    extras = [line for lines in PROJECT["optional-dependencies"].values() for line in lines]
    declared = {canonicalize_name(Requirement(line).name) for line in (*PROJECT["dependencies"], *extras)}
    sources = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    modules = {module for path in sources for module in imported_by(path)}
    holders = packages_distributions()
    libraries = modules - sys.stdlib_module_names - set(PACKAGES)
    needed = {canonicalize_name(holders[module][0]) for module in libraries}
    assert {BROUGHT_BY.get(name, name) for name in needed} - declared == set()
