"""The hall's services around its rooms. Each registers the requests that it answers."""

from typing import TYPE_CHECKING

from playhall.hall.cluster.ushers import ClusterUshers
from playhall.hall.deliveries import Deliveries
from playhall.hall.foyer.chat import ChatDesk
from playhall.hall.foyer.circles import Circles
from playhall.hall.foyer.lobby import Lobby
from playhall.hall.foyer.room_list import RoomList
from playhall.hall.matchmaking.ushers import Ushers

if TYPE_CHECKING:
    from playhall.hall.hall import Hall


class Desks:
    def __init__(self, hall: "Hall") -> None:
        self.circles = Circles()
        self.listings = RoomList(hall)
        self.lobby = Lobby(hall, self.listings)
        self.chat = ChatDesk(hall, self.lobby)
        self.ushers = (Ushers if hall.cluster is None else ClusterUshers)(hall, self.listings)
        if hall.hooks.on_result is not None:
            Deliveries(hall, hall.hooks.on_result)
