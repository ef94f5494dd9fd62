"""Every work, in the order of a full run."""

from bench.works.cluster import CLUSTER
from bench.works.dialects import DIALECTS
from bench.works.hall import HALL
from bench.works.join import JOIN
from bench.works.realtime import CROWD, ROOMS, WORLD
from bench.works.turns import TURNS

WORKS = {work.name: work for work in (TURNS, ROOMS, CROWD, WORLD, JOIN, HALL, DIALECTS, CLUSTER)}
