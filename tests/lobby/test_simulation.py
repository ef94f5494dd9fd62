"""The simulation whose figures the manual gives."""

from itertools import islice
from statistics import fmean

from bench.simulation import Simulation, main


def test_ranked_duels_are_closer_and_ratings_converge():
    gaps = {}
    for ranked in (False, True):
        simulation = Simulation(200, arrivals=2, ranked=ranked, seed=1)
        gaps[ranked] = fmean(duel.gap for duel in islice(simulation.duels(), 1500, 2000))
    assert gaps[True] < 0.6 * gaps[False]
    assert simulation.accuracy(1)[0] < 0.6 and simulation.accuracy(10)[0] > 0.75


def test_a_seed_gives_the_same_figures(capsys):
    outputs = []
    for seed in ("1", "1", "2"):
        main(["--players", "100", "--matches", "4", "--seed", seed])
        outputs.append(capsys.readouterr().out)
    assert outputs[0] == outputs[1] != outputs[2]
