"""Decodes a stream of Sink messages from standard input and encodes them again.

Usage: mirror.py cbor | msgpack | protobuf FOLDER_WITH_SHAPES_PB2

It prints to standard error what it understood of each message, as JSON.
"""

import io
import json
import sys
from collections.abc import Iterator
from datetime import datetime, timezone

import cbor2
import msgpack


def report(text: str, unsigned: int, double: float, blob: bytes, when: datetime, grid: list[list[float]]) -> None:
    moment = when.astimezone(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    seen = {"text": text, "unsigned": unsigned, "double": double, "blob": list(blob), "when": moment, "grid": grid}
    print(json.dumps(seen), file=sys.stderr)


def report_map(m: dict) -> None:
    report(m["text"], m["unsigned"], m["double"], m["blob"] or b"", m["when"], [row or [] for row in m["grid"] or []])


def mirror_cbor(data: bytes) -> Iterator[bytes]:
    source = io.BytesIO(data)
    while source.tell() < len(data):
        message = cbor2.load(source)
        report_map(message)
        yield cbor2.dumps(message, canonical=True)  # sorts the keys and shortens the floats


def mirror_msgpack(data: bytes) -> Iterator[bytes]:
    for message in msgpack.Unpacker(io.BytesIO(data), timestamp=3):
        report_map(message)
        yield msgpack.packb(message, datetime=True)


def mirror_protobuf(data: bytes) -> Iterator[bytes]:
    sys.path.append(sys.argv[2])
    import shapes_pb2
    from google.protobuf import proto

    source = io.BytesIO(data)
    while (m := proto.parse_length_prefixed(shapes_pb2.Sink, source)) is not None:
        m.DiscardUnknownFields()
        report(m.text, m.unsigned, m.double, m.blob, m.when.ToDatetime(timezone.utc), [list(row.wrapped) for row in m.grid])
        out = io.BytesIO()
        proto.serialize_length_prefixed(m, out)
        yield out.getvalue()


mirror = {"cbor": mirror_cbor, "msgpack": mirror_msgpack, "protobuf": mirror_protobuf}[sys.argv[1]]
sys.stdout.buffer.write(b"".join(mirror(sys.stdin.buffer.read())))
