// Prints, in hex, one value as cbor-x writes it with its defaults.
import { encode } from "cbor-x";

const value = {
  when: new Date("2024-02-29T12:30:15.123Z"),
  day: new Date("2024-02-29"),
  price: 19.9,
  whole: 250,
  id: Buffer.from("f81d4fae7dec11d0a76500a0c91e6bf6", "hex"),
  set: new Set([7]),
  large: 2n ** 53n + 1n,
  huge: 2n ** 70n,
  missing: undefined,
  millis: 1709209815123,
  bytes: new Uint8Array([1, 2]),
  byNumber: new Map([[1, "a"]]),
  unknown: new Float64Array([NaN]),
};
console.log(encode(value).toString("hex"));
