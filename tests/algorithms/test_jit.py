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
        [sys.executable, "-m", "tilesat", "count", "6x6", "--solver", "profile"],
        cwd=tmp_path,
        env=environment | {"HOME": str(home), "PYTHONPYCACHEPREFIX": sys.pycache_prefix or ""},
        capture_output=True,
        text=True,
    )
    assert "64 tilings" in done.stdout, done.stderr
    assert done.stderr.count("compiling") == 1
    assert bool(list(tmp_path.rglob("*.nbi"))) == home_is_writable


KERNEL = """
from tilesat.algorithms.jit import kernel
@kernel
def twice(x):
    return 2 * x
"""


@pytest.mark.parametrize("fault", ["full disk", "damaged index"])
def test_a_cache_that_fails_costs_no_run(tmp_path, fault):
    (tmp_path / "mine.py").write_text(KERNEL)

    def run(before=""):
        command = [sys.executable, "-B", "-c", f"import mine\n{before}\nprint(mine.twice(21))"]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    if fault == "full disk":
        assert run("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))") == "42\n"
    else:
        run()
        [index] = tmp_path.rglob("*.nbi")
        index.write_bytes(index.read_bytes()[:40])
        assert run() == "42\n"
        assert run("mine.twice(1); assert mine.twice.stats.cache_hits") == "42\n"


def test_a_cache_that_names_a_class_that_is_gone_costs_no_run(tmp_path):
    for name in ("Old", "Renamed"):
        source = (
            f"{KERNEL}\nfrom collections import namedtuple\n{name} = namedtuple('{name}', 'x')\n"
        )
        (tmp_path / "mine.py").write_text(source.replace("return", "x = x[0]; return"))
        command = [sys.executable, "-B", "-c", f"import mine; print(mine.twice(mine.{name}(21)))"]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        assert subprocess.check_output(command, cwd=tmp_path, env=environment) == b"42\n"


def test_a_variant_that_is_stored_under_anothers_name_is_not_run(tmp_path):
    (tmp_path / "mine.py").write_text(KERNEL)
    command = [sys.executable, "-B", "-c", "import mine; print(mine.twice(21), mine.twice(0.25))"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    subprocess.check_output(command, cwd=tmp_path, env=environment)
    for_integers, for_floats = sorted(tmp_path.rglob("*.nbc"))
    shutil.copy(for_floats, for_integers)
    assert subprocess.check_output(command, cwd=tmp_path, env=environment) == b"42 0.5\n"
