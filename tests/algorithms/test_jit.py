import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tilesat


@pytest.mark.parametrize("home_is_writable", [True, False])
def test_kernels_run_where_the_install_cannot_hold_their_cache(tmp_path, home_is_writable):
    package = tmp_path / "tilesat"
    skipped = shutil.ignore_patterns("__pycache__", "instances")
    shutil.copytree(Path(tilesat.__file__).parent, package, ignore=skipped)
    # Permissions do not stop root, but a file in the folder's place stops anyone.
    for folder in [package, *(path for path in package.rglob("*") if path.is_dir())]:
        (folder / "__pycache__").touch()
    home = tmp_path / "home"
    home.mkdir() if home_is_writable else home.touch()
    environment = {key: value for key, value in os.environ.items() if "CACHE" not in key}
    done = subprocess.run(
        [sys.executable, "-m", "tilesat", "count", "6x6"],
        cwd=tmp_path,
        env=environment | {"HOME": str(home), "PYTHONPYCACHEPREFIX": sys.pycache_prefix or ""},
        capture_output=True,
        text=True,
    )
    assert "64 tilings" in done.stdout, done.stderr
    assert done.stderr.count("compiling") == 1
    assert bool(list(tmp_path.rglob("*.nbi"))) == home_is_writable
