"""Which installations count as the same."""

from calibration.installation import checksums_in, differences, own_installation

CHECKOUT = {"terminal_sim/model.py": b"a\nb\n", "data/sfo/terminal.yaml": b"c\n"}
WHEEL = {"terminal_sim/model.py": b"a\r\nb\r\n", "terminal_sim/data/sfo/terminal.yaml": b"c\r\n"}


def installed(folder, files, **versions):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    checksums = checksums_in({"terminal_sim": folder / "terminal_sim"})
    return {"versions": {"Python": "3.12", "mesa": "3.5"} | versions, "files": checksums}


def test_a_checkout_is_the_same_as_its_wheel_with_other_line_ends(tmp_path):
    litter = {"terminal_sim/__pycache__/model.pyc": b"", "terminal_sim/._model.py": b""}
    assert installed(tmp_path / "a", CHECKOUT | litter) == installed(tmp_path / "b", WHEEL)


def test_each_difference_is_named(tmp_path):
    edited = WHEEL | {"terminal_sim/data/sfo/terminal.yaml": b"d\n", "terminal_sim/new.py": b""}
    theirs = installed(tmp_path / "a", edited, Python="3.13", mesa="none")
    assert differences(theirs, installed(tmp_path / "b", CHECKOUT)) == [
        "Python 3.13 in place of 3.12",
        "no mesa",
        "other code of terminal-sim, in terminal_sim/data/sfo/terminal.yaml, terminal_sim/new.py",
    ]


def test_this_installation_lists_all_three_packages_and_the_data():
    wanted = {"calibration/cluster.py", "fishbait/world.py", "terminal_sim/engine/rules.py"}
    assert own_installation()["files"].keys() >= wanted | {"terminal_sim/data/aircraft.csv"}
