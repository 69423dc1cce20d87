"""A notebook's cells as a page of the manual."""

import json
from pathlib import Path

ROOT = Path(__file__).parents[2]


def notebook(path: str) -> None:
    """Prints the text and the code of a notebook, but not its first cell, which holds its title."""
    _, *cells = json.loads((ROOT / path).read_text(encoding="utf-8"))["cells"]
    for cell in cells:
        source = "".join(cell["source"])
        print(f"\n```python\n{source}\n```" if cell["cell_type"] == "code" else f"\n{source}")
    print()
