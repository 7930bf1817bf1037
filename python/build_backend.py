"""Builds with scikit-build-core, and then has auditwheel copy the shared libraries into the wheel.

So `pip install .` gives the same self-contained package as `make wheel`. auditwheel also gives the copies names of
their own, which keeps our Arrow apart from the user's pyarrow.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import distribution
from pathlib import Path

from scikit_build_core import build
from scikit_build_core.build import (
    build_sdist,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_wheel",
]


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, list[str] | str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    # The build environment has the pyarrow that pyproject.toml names, whichever the user has.
    pyarrow = str(distribution("pyarrow").locate_file("pyarrow"))
    settings = {"cmake.define.SALTJOIN_PYARROW": pyarrow, **(config_settings or {})}
    with tempfile.TemporaryDirectory() as scratch:
        plain = Path(scratch, build.build_wheel(scratch, settings, metadata_directory))
        folder = Path(scratch, "repaired")
        repair = [sys.executable, "-m", "auditwheel", "repair", "--wheel-dir", str(folder), str(plain)]
        subprocess.run(repair, check=True, env={**os.environ, "AUDITWHEEL_LD_LIBRARY_PATH": pyarrow})
        (repaired,) = folder.iterdir()
        shutil.copy(repaired, wheel_directory)
        return repaired.name
