"""Results that outlast a stopped experiment."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from calibration.storage.writing import write


def cached_result(path: Path | None, inputs: dict[str, Any], compute: Callable[[], Any]) -> Any:
    """Returns a result that JSON can hold.

    It is read from the file if that was made from these inputs, and otherwise computed and stored.
    """
    if path is not None and path.exists():
        with suppress(ValueError, KeyError, TypeError):  # a damaged one is made again
            if (stored := json.loads(path.read_bytes()))["inputs"] == inputs:
                return stored["result"]
    result = compute()
    if path is not None:
        write(path, json.dumps({"inputs": inputs, "result": result}))
    return result
