"""The parts of the manual that are generated say what the command line says today."""

import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[1] / "scripts/manual/update.py"


def test_the_generated_parts_of_the_manual_are_up_to_date():
    # In a process of its own, the script cannot see the plug-ins that other tests register.
    done = subprocess.run([sys.executable, SCRIPT, "--check"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
