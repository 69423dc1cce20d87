"""Workbooks as a real LibreOffice opens them."""

import os
import shutil
import subprocess

import pandas as pd
import pytest

SOFFICE = shutil.which("soffice")
needs_libreoffice = pytest.mark.skipif(
    not SOFFICE and "CI" not in os.environ, reason="needs LibreOffice's soffice on the PATH"
)
EVERY_SHEET_AS_SHOWN = "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true,true,false,false,-1"
"""Commas, quotes and UTF-8, with each cell as it is shown, and so a formula's result. -1 is all sheets."""


def sheets_as_opened(workbooks, folder):
    """Returns by name each workbook's sheets. One call opens all, with a profile of its own in the folder."""
    copies = [shutil.copy(path, folder / f"{number}.xlsx") for number, path in enumerate(workbooks.values())]
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [SOFFICE, profile, "--headless", "--convert-to", EVERY_SHEET_AS_SHOWN, "--outdir", folder]
    subprocess.run([*command, *copies], check=True, capture_output=True, env=os.environ | {"LC_ALL": "C"})
    return {
        name: {path.stem.partition("-")[2]: pd.read_csv(path) for path in folder.glob(f"{number}-*.csv")}
        for number, name in enumerate(workbooks)
    }
