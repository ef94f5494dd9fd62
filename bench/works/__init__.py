"""Every work, in the order of a full run."""

from bench.works.cluster import CLUSTER
from bench.works.dialects import DIALECTS
from bench.works.hall import HALL
from bench.works.join import JOIN
from bench.works.pairing import PAIRING
from bench.works.realtime import CROWD, ROOMS, SKIRMISH, WORLD
from bench.works.tools import TOOLS
from bench.works.turns import CARDS, TURNS

_ALL = (TURNS, ROOMS, CROWD, WORLD, SKIRMISH, JOIN, CARDS, PAIRING, HALL, DIALECTS, CLUSTER, TOOLS)
WORKS = {work.name: work for work in _ALL}
