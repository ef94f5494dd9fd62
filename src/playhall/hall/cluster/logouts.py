"""Tells every node of revoked tokens."""

from typing import TYPE_CHECKING

from playhall.hall.cluster.post import Note, Peer, Post

if TYPE_CHECKING:
    from playhall.hall.hall import Hall


class _Revoked(Note):
    player: str
    deleted: bool


def spread_logouts(hall: "Hall", post: Post) -> None:
    revocations = hall.accounts.revocations

    def catch_up(peer: Peer) -> None:
        """A new era may have lost a note."""
        if peer.era:
            connections = hall.gateway.connections.items()
            revocations.doubt(player for player, each in connections if each.person.registered)

    revocations.publish = lambda player, deleted: post.broadcast(_Revoked(player, deleted))
    post.on(_Revoked, lambda peer, note: revocations.hear(note.player, note.deleted))
    post.on_up.append(catch_up)
