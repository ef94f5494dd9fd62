import subprocess
import sys

import pytest

from fuzz import TARGETS
from tests.support.docs import ROOT


@pytest.mark.parametrize("target", TARGETS)
def test_a_target_passes_its_seeds(target):
    command = [sys.executable, "-m", "fuzz", target, "--replay"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
