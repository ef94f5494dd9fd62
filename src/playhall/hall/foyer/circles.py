"""Named groups that span nodes, such as everyone who speaks one dialect."""

from collections.abc import Callable

from msgspec import Struct


class CircleNews(Struct, array_like=True, gc=False):
    circle: str
    came: list[str] = []
    went: list[str] = []
    word: bytes = b""


class Circle:
    """A set of strings, to which each node adds its own."""

    def __init__(self, circles: "Circles", name: str) -> None:
        self.own: set[str] = set()
        self.elsewhere: dict[str, set[str]] = {}
        """By node."""
        self.hear: Callable[[bytes], None] = lambda word: None
        """Is given what other nodes `tell`."""
        self._circles = circles
        self._name = name

    def __contains__(self, member: str) -> bool:
        return member in self.own or any(member in each for each in self.elsewhere.values())

    def __len__(self) -> int:
        return len(self.own) + sum(map(len, self.elsewhere.values()))

    def add(self, member: str) -> None:
        self.own.add(member)
        self._circles.publish(CircleNews(self._name, came=[member]))

    def discard(self, member: str) -> None:
        self.own.discard(member)
        self._circles.publish(CircleNews(self._name, went=[member]))

    def tell(self, word: bytes) -> None:
        self._circles.publish(CircleNews(self._name, word=word))


class Circles(dict[str, Circle]):
    def __init__(self) -> None:
        self.publish: Callable[[CircleNews], None] = lambda news: None
        """Has the other nodes `hear` the news."""

    def __missing__(self, name: str) -> Circle:
        return self.setdefault(name, Circle(self, name))

    def hear(self, node: str, news: CircleNews) -> None:
        circle = self[news.circle]
        members = circle.elsewhere.setdefault(node, set())
        members.update(news.came)
        members.difference_update(news.went)
        if news.word:
            circle.hear(news.word)

    def forget(self, node: str) -> None:
        for circle in self.values():
            circle.elsewhere.pop(node, None)
