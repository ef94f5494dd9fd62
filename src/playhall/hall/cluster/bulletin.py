"""The lobby, the room list and the circles: each node has a copy, of all nodes in its reach."""

from playhall.hall.cluster.post import Note, Peer, Post
from playhall.hall.foyer.circles import CircleNews, Circles
from playhall.hall.foyer.lobby import Lobby, News
from playhall.hall.foyer.room_list import Entry, RoomList, RoomNews


class _Lobby(Note):
    news: News


class _Rooms(Note):
    news: RoomNews


class _Circle(Note):
    news: CircleNews


class Bulletin:
    def __init__(self, post: Post, lobby: Lobby, rooms: RoomList, circles: Circles) -> None:
        self._circles = circles
        self._post = post
        self._lobby = lobby
        self._rooms = rooms
        self._listed: dict[Peer, dict[str, Entry]] = {post.me: rooms.own}
        lobby.node, lobby.publish, rooms.publish = post.me.name, self._say, self._list
        circles.publish = lambda news: self._spread(_Circle(news))
        post.on(_Circle, lambda peer, note: circles.hear(peer.name, note.news))
        post.on(_Lobby, lambda peer, note: lobby.hear(note.news))
        post.on(_Rooms, self._hear_rooms)
        post.on_up.append(self._brief)
        post.on_down.append(self._forget)

    def _say(self, news: News) -> None:
        self._lobby.hear(news)
        self._post.broadcast(_Lobby(news))

    def _list(self, news: RoomNews) -> None:
        self._merge(news)
        self._spread(_Rooms(news))

    def _spread(self, note: Note) -> None:
        """At once, since a client may act on another node as soon as it hears of this."""
        self._post.broadcast(note)
        self._post.flush()

    def _hear_rooms(self, peer: Peer, note: _Rooms) -> None:
        listed = self._listed.setdefault(peer, {})
        for code in note.news.unlisted:
            listed.pop(code, None)
        for entry in note.news.listed:
            listed[entry.listing.code] = entry
        self._merge(note.news)

    def _merge(self, news: RoomNews) -> None:
        """A room's new owner may list it before its old one has stopped."""
        kept = [own[code] for code in news.unlisted for own in self._listed.values() if code in own]
        self._rooms.hear(RoomNews(news.listed + kept, news.unlisted))

    def _brief(self, peer: Peer) -> None:
        if peer is not self._post.me:
            self._post.send(peer, _Lobby(self._lobby.census.statement(self._lobby.node, True)))
            self._post.send(peer, _Rooms(RoomNews(list(self._rooms.own.values()), [])))
            for name, circle in self._circles.items():
                self._post.send(peer, _Circle(CircleNews(name, list(circle.own))))

    def _forget(self, peer: Peer) -> None:
        if peer is not self._post.me:
            self._circles.forget(peer.name)
            self._lobby.hear(self._lobby.census.statement(peer.name, False))
            self._merge(RoomNews([], list(self._listed.pop(peer, ()))))
