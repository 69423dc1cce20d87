"""What a Dask worker does for `cluster.py`."""

import pickle
import threading
import traceback
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import cloudpickle
from distributed import get_client, get_worker

from calibration.installation import own_digest

_loading = threading.Lock()


def run_task(digest: str, work_name: str, items: bytes) -> bytes:
    """Returns the pickled results of some items, with the exception that cut them short, if any did.

    The work's own exception is returned, so whatever Dask raises is the cluster's fault. Neither the work nor
    the items are unpickled unless the client's installation has this worker's digest.
    """
    if digest != own_digest():
        raise RuntimeError(f"the worker at {get_worker().address} has another installation")
    with _loading:  # by one of the worker's threads for all
        work = _published(work_name)
    results = []
    for item in pickle.loads(items):
        try:
            results.append(work(item))
        except Exception as error:
            error.add_note(f"On the worker at {get_worker().address}:\n{traceback.format_exc()}")
            return cloudpickle.dumps((results, error))
    return cloudpickle.dumps((results, None))


@lru_cache(maxsize=2)
def _published(name: str) -> Callable[[Any], Any]:
    return pickle.loads(get_client().get_dataset(name))
