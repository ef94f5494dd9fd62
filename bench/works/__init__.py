"""Every work, in the order of a full run."""

from bench.works import turns

WORKS = {work.name: work for work in (turns.TURNS,)}
