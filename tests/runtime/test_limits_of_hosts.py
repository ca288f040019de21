"""Limits that a scheduler sets, and readings that a system denies."""

import sys
from pathlib import Path

import pytest
from stunts import host

from tilesat.runtime import memory

GB = 10**9


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/slurm/job_7/step_0",
            {
                "slurm/job_7/memory.max": GB,
                "slurm/job_7/step_0/memory.max": "max",
                "slurm/memory.max": 3 * GB,
            },
        ),
        ("5:cpu:/x\n4:memory:/slurm/job_7", {"memory/slurm/job_7/memory.limit_in_bytes": GB}),
        ("4:memory:/docker/f00", {"memory/memory.limit_in_bytes": GB}),
        ("0::/", {"memory.max": GB}),
    ],
)
def test_the_limit_of_a_nested_control_group(tmp_path, membership, files):
    (tmp_path / "cgroup").write_text(membership + "\n")
    for name, limit in files.items():
        (path := tmp_path / "fs" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{limit}\n")
    assert min(memory._cgroup_limits(tmp_path / "cgroup", tmp_path / "fs")) == GB


@pytest.mark.parametrize(
    "allowance",
    [{"SLURM_MEM_PER_NODE": "100"}, {"SLURM_MEM_PER_CPU": "50", "SLURM_CPUS_ON_NODE": "2"}],
)
def test_the_allowance_of_a_slurm_job(monkeypatch, allowance):
    for name, value in allowance.items():
        monkeypatch.setenv(name, value)
    assert memory.default_memory.__wrapped__() == 0.85 * 100 * 2**20


def denying(reading, program, limits):
    """Return how an outside program's run ends where psutil may not make some reading."""
    return host(f"""
        import psutil, tilesat
        def deny(process): raise psutil.AccessDenied(process.pid)
        psutil.Process.{reading} = deny
        class Mine(tilesat.Strategy.of("dimacs").solver.__class__):  # The host is forked for it.
            name = "mine"
        [run] = tilesat.bench("3x3", Mine(program={str(program)!r}), {limits})
        print(run["outcome"], run["detail"], run["cpu_seconds"])
    """)


@pytest.fixture
def glutton(tmp_path):
    """A program that takes 400 MB, and computes for ever."""
    path = Path(tmp_path, "glutton")
    path.write_text(f"#!{sys.executable}\nhoard = b'x' * 400_000_000\nwhile True: pass\n")
    path.chmod(0o755)
    return path


def test_limits_hold_where_only_resident_memory_can_be_read(glutton):
    assert denying("memory_full_info", glutton, "timeout=100, memory=0.35")[0] == "memout"
    outcome, _, cpu = denying("memory_full_info", glutton, "timeout=1, limit_by='cpu'")
    assert outcome == "timeout" and float(cpu) >= 1


@pytest.mark.parametrize(
    ("reading", "limits"),
    [("memory_info", "timeout=100, memory=9"), ("cpu_times", "timeout=100, limit_by='cpu'")],
)
def test_a_limit_that_cannot_be_read_is_refused(glutton, reading, limits):
    ending = " ".join(denying(reading, glutton, limits))
    assert ending.startswith("declined") and "its limit cannot be kept" in ending
