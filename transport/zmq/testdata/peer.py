"""A pyzmq peer, written from docs/transport.md. Usage: peer.py ROLE bare|envelope ENDPOINT"""

import gzip
import json
import struct
import sys

import cbor2
import zmq

VALUE = "广东 " * 500
HEADER = struct.Struct(">2sBBBH")
GZIP, JSON = 1, 1


def pack(style: str) -> list[bytes]:
    if style == "bare":
        return [json.dumps(VALUE).encode()]
    payload, content_type = gzip.compress(cbor2.dumps(VALUE)), b"application/cbor"
    chunks = [payload[i : i + 10] for i in range(0, len(payload), 10)]
    return [HEADER.pack(b"\xffY", 1, GZIP, 0, len(chunks)) + bytes([len(content_type)]) + content_type, *chunks]


def check(style: str, frames: list[bytes]) -> None:
    if style == "bare":
        (payload,) = frames
    else:
        assert HEADER.unpack(frames[0]) == (b"\xffY", 1, GZIP, JSON, len(frames) - 1) and len(frames) > 2
        payload = gzip.decompress(b"".join(frames[1:]))
    assert json.loads(payload) == VALUE


def main(role: str, style: str, endpoint: str) -> None:
    topic = [b"orders"] if style == "envelope" else []
    # An XPUB is a PUB that can see its subscriber arrive.
    kind = zmq.XPUB if role == "pub" else getattr(zmq, role.upper())
    with zmq.Context() as context, context.socket(kind) as socket:
        socket.connect(endpoint)
        if role == "sub":
            socket.subscribe(b"".join(topic))
            frames = socket.recv_multipart()
            assert frames[: len(topic)] == topic
            check(style, frames[len(topic) :])
        if role == "pub":
            socket.recv()
            socket.send_multipart(topic + pack(style))
        if role in ("pull", "rep"):
            check(style, socket.recv_multipart())
        if role in ("push", "req", "rep"):
            socket.send_multipart(pack(style))
        if role == "req":
            check(style, socket.recv_multipart())


main(*sys.argv[1:])
