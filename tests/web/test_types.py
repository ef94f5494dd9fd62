import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def test_the_jsdoc_types_hold():
    tsc = HERE / "node_modules/.bin/tsc"
    if not tsc.exists():
        pytest.skip("TypeScript is missing. Run `npm install` in tests/web.")
    checked = subprocess.run([tsc, "-p", HERE], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr
