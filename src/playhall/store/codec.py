"""The MessagePack inside the store's blobs. Changing any of it takes a migration."""

from msgspec import msgpack

from playhall.store.batch import Finished, Save
from playhall.store.tally import Play

encode = msgpack.Encoder().encode
decode_saves = msgpack.Decoder(list[Save]).decode
decode_results = msgpack.Decoder(list[Finished]).decode
decode_result = msgpack.Decoder(Finished).decode
decode_plays = msgpack.Decoder(list[Play]).decode
decode_frames = msgpack.Decoder(dict[int, list[bytes]]).decode
"""Each match's snapshots, by its number."""
