// The entities, RPCs and corrections of some ticks, as history.py has stored them.
// An `index` counts the report's ticks from 0. An id is a string, since it has 64 bits.
"use strict";

/** The changes of one property of one entity. */
class Column {
  constructor(stamps, source, start, isText) {
    Object.assign(this, { stamps, source, start, isText });
  }

  /** Returns a text, or a list of floats. */
  at(index) {
    const place = this.start + countUpTo(this.stamps, index + 1) - 1;
    return this.isText ? this.source[place] : this.source.map((part) => part[place]);
  }

  textAt(index) {
    const value = this.at(index);
    if (this.isText) return value;
    const parts = value.map(this.source[0] instanceof Float32Array ? float32Text : floatText);
    return parts.length === 1 ? parts[0] : `(${parts.join(", ")})`;
  }

  /** Returns the index of the last change up to a tick, or -1 if this chunk has none. */
  lastChange(index) {
    return this.stamps[countUpTo(this.stamps, index + 1) - 1] - 1;
  }
}

function floatText(number) {
  return Object.is(number, -0) ? "-0.0" : String(number).replace(/^-?\d+$/, "$&.0");
}

/** Returns the fewest digits that give the same 32 bits. */
function float32Text(number) {
  for (let digits = 1; number && digits <= 9; digits++) {
    const short = Number(number.toPrecision(digits));
    if (Math.fround(short) === number) return floatText(short);
  }
  return floatText(number);
}

class Chunk {
  constructor({ facts, tables }, prefabs, maxParentDepth) {
    this.maxParentDepth = maxParentDepth;
    const [stamps] = tables.get("stamps");
    const used = new Map();
    let stamp = 0;
    this.lives = facts.lives.map(([id, number, born, died, counts]) => {
      const prefab = prefabs[number];
      const columns = counts.map((count, slot) => {
        const table = prefab.properties[slot]?.table ?? null;
        const start = used.get(table) ?? 0;
        used.set(table, start + count);
        return new Column(stamps.subarray(stamp, (stamp += count)), tables.get(table) ?? facts.texts, start, !table);
      });
      const [owner, isPredicted] = columns.splice(-2);
      return { id, prefab, born: born ?? -1, died: died ?? Infinity, columns, owner, isPredicted };
    });
    this.livesById = Map.groupBy(this.lives, (life) => life.id);
    this.calls = facts.calls.map(([index, id, number, rpc, args, to]) => (
      { index, id, prefab: prefabs[number], rpc: prefabs[number].rpcs[rpc], args, to }
    ));
    this.corrections = facts.corrections.map(([index, id, number, replayed, cause, differences]) => (
      { index, id, prefab: prefabs[number], replayed, cause, differences }
    ));
  }

  /** Returns the entities that exist after a tick. */
  livesAt(index) {
    return this.lives.filter((life) => life.born <= index && index < life.died);
  }

  /** Returns an entity that exists after a tick, or was removed in it. */
  find(id, index) {
    return this.livesById.get(id)?.findLast((life) => life.born <= index && index <= life.died);
  }

  /** Returns an entity's place in the world, as `Scene.position` does, or null. */
  position(life, index) {
    const read = (what) => life.columns[life.prefab.place[what]]?.at(index);
    if (!read("position")) return null;
    let point = [...read("position"), 0].slice(0, 3);
    for (let depth = 0; depth < this.maxParentDepth; depth++) {
      life = this.find(read("parent"), index);
      if (!life || life.died === index) break;
      const origin = read("position");
      if (!origin) return null;
      const [scale] = read("scale") ?? [1];
      point = rotated(point, read("rotation") ?? [0, 0, 0, 1]).map((part, i) => part * scale + (origin[i] ?? 0));
    }
    return point;
  }
}

function rotated([a, b, c], [x, y, z, w]) {
  const [i, j, k] = [2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)];
  return [a + w * i + y * k - z * j, b + w * j + z * i - x * k, c + w * k + x * j - y * i];
}
