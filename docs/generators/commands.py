"""Every command and option, from the help that typer prints."""

from collections import defaultdict
from typing import Any, get_args

from typer.main import get_command

from fishbait.cli import app as fishbait
from generators.markdown import listed, one_line, table
from terminal_sim.cli.main import app as terminal_sim

PROGRAMS: dict[str, Any] = {"terminal-sim": get_command(terminal_sim), "fishbait": get_command(fishbait)}
SHARED_BY = 4
"""An option that so many commands have alike is described only once."""

type Row = tuple[str, str]


def commands(program: str) -> None:
    """Prints a section for each of a program's commands, and one for the options that they share."""
    offered = PROGRAMS[program].commands
    users: dict[Row, list[str]] = defaultdict(list)
    for name, command in offered.items():
        for parameter in command.params:
            users[_row(parameter)].append(name)
    shared = sorted(row for row, names in users.items() if len(names) >= SHARED_BY)

    for name, command in offered.items():
        print(f"\n### {program} {name}\n")
        print(one_line(command.help))
        print(f"\n```text\n{program} {name} {_usage(command)}\n```")
        rows = [_row(parameter) for parameter in command.params]
        print(table(["Option", "Meaning"], [row for row in rows if row not in shared]))
        options = [parameter for parameter in command.params if not _is_argument(parameter)]
        if flags := sorted(_name(option) for option in options if _row(option) in shared):
            print(f"Of [the shared options](#shared-options), it takes {listed(flags)}.")
    if shared:
        print("\n### Shared options")
        print(table(["Option", "Meaning"], shared))


def _is_argument(parameter: Any) -> bool:
    return parameter.param_type_name == "argument"


def _name(parameter: Any) -> str:
    return parameter.metavar if _is_argument(parameter) else parameter.opts[0]


def _usage(command: Any) -> str:
    arguments = [_name(p) if p.required else f"[{_name(p)}]" for p in command.params if _is_argument(p)]
    needed = [f"{_name(p)} {p.metavar}" for p in command.params if p.required and not _is_argument(p)]
    return " ".join([*arguments, *needed, "[OPTIONS]"])


def _row(parameter: Any) -> Row:
    sentences = [parameter.help]
    if _is_argument(parameter):
        written = [parameter.metavar]
    elif parameter.is_flag:
        written = [*parameter.opts, *parameter.secondary_opts]
    elif parameter.metavar is None:
        written = parameter.opts
        choices = get_args(parameter.type_descriptor.annotation)
        sentences.append(f"Write {listed(choices, 'or')}.")
    else:
        written = [f"{parameter.opts[0]} {form}" for form in parameter.metavar.split("|")]

    if getattr(parameter, "is_flag", False):
        default = parameter.opts[0] if parameter.default else None
    else:
        default = parameter.default
    if default is not None:
        sentences.append(f"The default is `{default}`.")
    return "<br>".join(f"`{form}`" for form in written), " ".join(sentences)
