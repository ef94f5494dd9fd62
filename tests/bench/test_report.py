"""Tables, verdicts and the chart."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest

from bench import chart, report
from bench.trial import HERE
from bench.work import Outcome, Target

OUTCOME = Outcome(
    "duel",
    "a title",
    (
        Target("speed", "rival", least=2),
        Target("size", "rival", most=0.5),
        Target("speed", "absent", least=2),
    ),
    {
        "rival": [{"speed": 1000, "size": 10}],
        "playhall": [{"speed": speed, "size": 8} for speed in (9000, 2000, 3000)],
    },
)


def bench(*arguments):
    command = [sys.executable, "-m", "bench", *map(str, arguments)]
    return subprocess.run(command, cwd=HERE.parent, capture_output=True, text=True)


def test_a_figure_is_its_median_and_spread():
    assert "| speed | 3,000 (2,000–9,000) | 1,000 |" in report.markdown(OUTCOME)


def test_a_ratio_stands_beside_its_target_if_both_sides_ran():
    text = report.markdown(OUTCOME)
    assert "| speed, playhall / rival | 3.00x | at least 2.00x | met |" in text
    assert "| size, playhall / rival | 0.80x | at most 0.50x | **missed** |" in text
    assert "absent" not in text


def test_the_chart_turns_a_smaller_cost_into_a_lead():
    texts = [element.text for element in ElementTree.fromstring(chart.svg([OUTCOME]))]
    assert [text for text in texts if text and text.endswith("x")] == ["3.00x", "1.25x"]


@pytest.mark.skipif(sys.platform != "linux", reason="The benchmark needs Linux.")
def test_a_run_can_be_shown_again_from_its_json(tmp_path):
    run = bench("pairing", "--scale", 0.02, "--rounds", 1, "--out", tmp_path)
    assert run.returncode == 0, run.stderr
    assert "| ranked duels, ms |" in run.stdout
    [saved] = tmp_path.glob("*.json")
    assert bench("--show", saved).stdout == run.stdout


def test_an_unknown_peer_is_named_beside_the_known():
    run = bench("join", "--peers", "nakama")
    assert run.returncode == 2
    assert "nakama is no peer of these works; choose from colyseus, playhall" in run.stderr
