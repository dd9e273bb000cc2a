// Talks CBOR to examples/orders with cbor-x. Usage: node orders.mjs URL < order.json
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Encoder } from "cbor-x";

const url = process.argv[2];
const order = JSON.parse(readFileSync(0, "utf8"));
const cbor = new Encoder({ useRecords: false, mapsAsObjects: true });

async function ask(path, accept, init = {}) {
  const response = await fetch(url + path, { ...init, headers: { accept, ...init.headers } });
  assert.equal(response.status, 200);
  assert.equal(response.headers.get("content-type"), accept);
  return Buffer.from(await response.arrayBuffer());
}

for (const [type, body] of [["application/json", JSON.stringify(order)], ["application/cbor", cbor.encode(order)]]) {
  const reply = await ask("/orders", "application/cbor", { method: "POST", body, headers: { "content-type": type } });
  assert.deepEqual(cbor.decode(reply), order);
}
const exported = JSON.parse(await ask("/orders/export", "application/json"));
assert.deepEqual(cbor.decode(await ask("/orders/export", "application/cbor")), exported);
assert.deepEqual(cbor.decodeMultiple(await ask("/orders/export", "application/cbor-seq")), exported);
console.log(exported.length);
