// Takes one turn for each line of input: moves and turns every thing, encodes and applies.
// It prints the seconds of each step, and fails if the copy is then wrong.

import { createInterface } from "node:readline";
import { Decoder, Encoder, schema, t } from "@colyseus/schema";

const COUNT = Number(process.argv[2]);
const PARTS = ["x", "y", "z", "qx", "qy", "qz", "qw"];
const Thing = schema(Object.fromEntries(PARTS.map((name) => [name, t.float32()])), "Thing");
const State = schema({ things: t.array(Thing) }, "State");

Encoder.BUFFER_SIZE = COUNT * 100;
const state = new State();
const copy = new State();
const encoder = new Encoder(state);
const decoder = new Decoder(copy);
const things = Array.from({ length: COUNT }, (_, index) =>
  new Thing().assign({ x: index % 300, y: 0, z: 0, qx: 0, qy: 0, qz: 0, qw: 1 }),
);
things.forEach((thing) => state.things.push(thing));

function seconds(work) {
  const start = performance.now();
  work();
  return (performance.now() - start) / 1000;
}

let tick = 0;
for await (const _ of createInterface({ input: process.stdin })) {
  const angle = ++tick / 20;
  let data;
  const writing = seconds(() => {
    for (const thing of things) {
      // Every part changes, since autogen sends a whole vector if any part has.
      thing.x += 0.1;
      thing.y += 0.1;
      thing.z += 0.1;
      thing.qx = thing.qy = thing.qz = Math.sin(angle) / Math.sqrt(3);
      thing.qw = Math.cos(angle);
    }
  });
  const encoding = seconds(() => {
    data = encoder.encode();
    encoder.discardChanges();
  });
  const applying = seconds(() => decoder.decode(data));
  const isRight = (thing, index) =>
    PARTS.every((part) => copy.things[index][part] === Math.fround(thing[part]));
  if (!things.every(isRight)) throw new Error("the copy is wrong");
  console.log(JSON.stringify([writing, encoding, applying, data.length]));
}
