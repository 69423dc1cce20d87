"""Writes the manual's reference from the code.

A page calls one of these functions between two markers of Cog, and `make docs` puts the Markdown that it
prints there. The result is committed, so that the pages can be read in the repository too.
"""

from generators.api import api
from generators.commands import commands
from generators.limits import limits
from generators.notebook import notebook
from generators.schemas import changes, keys

__all__ = ["api", "changes", "commands", "keys", "limits", "notebook"]
