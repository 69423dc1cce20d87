"""What every screen is given."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from terminal_sim.workspace.choices import path_from
from terminal_sim.workspace.jobs import Jobs
from terminal_sim.workspace.requests import CallWording, Request
from terminal_sim.workspace.studies import Studies
from terminal_sim.workspace.workspace import Workspace


@dataclass(frozen=True)
class Context:
    workspace: Workspace
    studies: Studies
    jobs: Jobs
    call_wording: CallWording
    part: str = ""
    """What follows the screen's name in the address, such as the name of one scenario."""

    def address(self, screen: str, part: str = "") -> str:
        """Returns the address of one of this study's screens."""
        return address_of(self.workspace, screen, part)

    def repeating(self, request: Request) -> str:
        """Returns the command that gives a request's numbers, in the folder in which the page was started."""
        return self.call_wording(request.call(Path(path_from(Path.cwd(), self.workspace.folder))))


def address_of(workspace: Workspace, screen: str, part: str = "") -> str:
    return f"/study/{quote(workspace.name, safe='')}/{screen}/{quote(part)}".rstrip("/")
