"""Every work, in the order of a full run."""

from bench.works.cluster import CLUSTER
from bench.works.dialects import DIALECTS
from bench.works.hall import HALL
from bench.works.join import JOIN
from bench.works.pairing import PAIRING
from bench.works.realtime import CROWD, ROOMS, SKIRMISH, WORLD
from bench.works.sizes import GROWTH
from bench.works.tools import TOOLS
from bench.works.turns import CARDS, TURNS

_REALTIME = (ROOMS, CROWD, WORLD, SKIRMISH)
_ALL = (TURNS, *_REALTIME, JOIN, CARDS, PAIRING, HALL, DIALECTS, CLUSTER, TOOLS, GROWTH)
WORKS = {work.name: work for work in _ALL}
