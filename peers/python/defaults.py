"""Prints, in hex, one value as cbor2 writes it and one as msgpack does, each with the library's defaults."""

import datetime
import decimal
import uuid

import cbor2
import msgpack

WHEN = datetime.datetime(2024, 2, 29, 12, 30, 15, 123000, tzinfo=datetime.timezone.utc)
ID = uuid.UUID("f81d4fae-7dec-11d0-a765-00a0c91e6bf6")

with_tags = {
    "when": WHEN,
    "day": WHEN.date(),
    "price": decimal.Decimal("19.90"),
    "whole": decimal.Decimal("250"),
    "id": ID,
    "set": {7},
    "large": 2**53 + 1,
    "huge": 2**70,
    "missing": cbor2.undefined,
    "unknown": {frozenset({1}): cbor2.CBORTag(30, [1, 3])},
}
print(cbor2.dumps(with_tags).hex())

# This library has only a timestamp of its own. Programs send the others in the forms below.
without_tags = {
    "when": msgpack.Timestamp.from_datetime(WHEN),
    "day": msgpack.Timestamp.from_datetime(WHEN.replace(hour=0, minute=0, second=0, microsecond=0)),
    "price": "19.90",
    "whole": 250.0,
    "id": ID.bytes,
    "set": [7],
    "large": 2**53 + 1,
    "huge": str(2**70).encode(),
    "missing": None,
    "unknown": msgpack.ExtType(42, b"x"),
}
print(msgpack.packb(without_tags).hex())
