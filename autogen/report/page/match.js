// All that the page knows of the recording. Chunks and players are inflated when asked for.
"use strict";

const KEPT_CHUNKS = 6;

class Match {
  #chunks = new Map();
  #adoptionsById = new Map();

  static async open() {
    return new Match(...(await Promise.all(["match", "figures", "rows"].map(readBlob))));
  }

  constructor(match, figures, rows) {
    Object.assign(this, match.facts);
    const [ticks, ...series] = figures.tables.get("overall");
    this.seriesNames = figures.facts.series;
    this.players = figures.facts.players.map(([id, joined]) => ({ id, joined }));
    this.ticks = ticks;
    this.last = ticks.length - 1;
    this.overall = this.#named(series);
    this.leaders = this.#named(figures.tables.get("leaders"));
    for (const [index, temporaryId, serversId] of this.adoptions) {
      for (const id of [temporaryId, serversId]) this.#adoptionsById.set(id, { index, temporaryId, serversId });
    }
    this.prefabs.forEach((prefab, number) => (prefab.number = number));
    this.rows = [...rows.tables].map(([number, [indexes, counts]]) => {
      const sums = new Float64Array(counts.length + 1);
      counts.forEach((count, i) => (sums[i + 1] = sums[i] + count));
      return { ...match.facts.rows[number], indexes, counts, sums };
    });
  }

  time(index) {
    return this.ticks[index] * this.dt;
  }

  /** Returns the index of the tick that is nearest to a time. */
  indexAt(seconds) {
    const before = Math.max(countUpTo(this.ticks, seconds / this.dt) - 1, 0);
    return before < this.last && this.time(before + 1) - seconds < seconds - this.time(before) ? before + 1 : before;
  }

  /** Returns a row's bytes in a range of ticks, which includes both ends. */
  bytesIn(row, [first, last]) {
    return row.sums[countUpTo(row.indexes, last)] - row.sums[countUpTo(row.indexes, first - 1)];
  }

  /** Returns the tick of a range in which some rows together have the most bytes. */
  peakOf(rows, [first, last]) {
    const bytes = new Float64Array(this.ticks.length);
    for (const row of rows) row.indexes.forEach((index, i) => (bytes[index] += row.counts[i]));
    return highest(bytes, first, last);
  }

  /** Returns one player's series, with NaN where it was not connected, or those of all. */
  async seriesOf(player) {
    if (!player) return this.overall;
    const [indexes, ...columns] = (await readBlob(`player-${player}`)).tables.get("samples");
    return this.#named(columns.map((samples) => {
      const series = new Float64Array(this.ticks.length).fill(NaN);
      indexes.forEach((index, i) => (series[index] = samples[i]));
      return series;
    }));
  }

  /** Returns the chunks that cover a range of ticks, in order. */
  chunksIn([first, last]) {
    const found = [];
    for (let n = countUpTo(this.chunks, first) - 1; this.chunks[n] <= last; n++) found.push(this.#chunk(n));
    return Promise.all(found);
  }

  /** Returns the id that an entity has after a tick. A predicted spawn's changes when it is adopted. */
  idAt(id, index) {
    const adoption = this.#adoptionsById.get(id);
    if (!adoption) return id;
    return index < adoption.index ? adoption.temporaryId : adoption.serversId;
  }

  /** Returns whether an entity got or lost this id in a tick, by adoption. */
  isAdopted(id, index) {
    return this.#adoptionsById.get(id)?.index === index;
  }

  /** Returns whether a value is real. A client has only defaults for what others own privately. */
  knows(life, slot, index) {
    const { isRecorded, isPublic } = life.prefab.properties[slot];
    return isRecorded && (isPublic || !this.player || life.owner.at(index) === this.player);
  }

  #chunk(number) {
    const chunk = this.#chunks.get(number)
      ?? readBlob(`chunk-${number}`).then((blob) => new Chunk(blob, this.prefabs, this.maxParentDepth));
    this.#chunks.delete(number);
    this.#chunks.set(number, chunk);
    if (this.#chunks.size > KEPT_CHUNKS) this.#chunks.delete(this.#chunks.keys().next().value);
    return chunk;
  }

  #named(columns) {
    return Object.fromEntries(this.seriesNames.map((name, i) => [name, columns[i]]));
  }
}

/** Returns the index of a series' highest value in a range. Of equals it prefers `preferred`. */
function highest(series, first, last, preferred = first) {
  let best = preferred;
  for (let i = first; i <= last; i++) {
    if (series[i] > series[best] || (Number.isNaN(series[best]) && series[i] >= 0)) best = i;
  }
  return best;
}
