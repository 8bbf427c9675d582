// What happened in a tick, or what led to one line of the table of bytes.
"use strict";

// Bytes may come after their cause: a large change takes some ticks to send.
const LOOK_BACK_SECONDS = 3;
const LISTED_AT_ONCE = 50;

class EventList {
  constructor(match, update) {
    this.match = match;
    this.update = update;
  }

  /** Returns the ticks that it needs. */
  rangeFor({ index, group }) {
    return [group ? this.match.indexAt(this.match.time(index) - LOOK_BACK_SECONDS) : index, index];
  }

  show(state, chunks) {
    const { index, group } = state;
    find("#events .hint").replaceChildren(group ? named(group.words[0]) : "");
    const parts = group ? this.#causes(group.rows, this.rangeFor(state), chunks) : this.#inTick(index, chunks.at(-1));
    find("#events .body").replaceChildren(...parts);
  }

  #inTick(index, chunk) {
    const { match } = this;
    const now = (each) => each.index === index;
    const corrections = chunk.corrections.filter(now);
    const isCountOnly = !match.player && match.overall.corrections[index] > 0;
    const isAdopted = (life) => match.isAdopted(life.id, index);
    const born = chunk.lives.filter((life) => life.born === index);
    const line = (life) => this.#line({ ...life, index }, index);
    const parts = [
      ...(isCountOnly ? [note("A server only counts corrections. Their values are in the player's own recording.")] : []),
      ...listed("Corrections", corrections, (each) => correctionElement(each, this.#entityLink(each))),
      ...this.#joins([index, index]),
      ...listed("RPCs", chunk.calls.filter(now), (call) => this.#call(call, index)),
      ...listed("Added", born.filter((life) => !isAdopted(life)), line),
      ...listed("Adopted", born.filter(isAdopted), line),
      ...listed("Removed", chunk.lives.filter((life) => life.died === index && !isAdopted(life)), line),
      ...listed("Changes", this.#changes([chunk], [index, index], () => true), (change) => this.#change(change, index)),
    ];
    return parts.length ? parts : [note("Nothing changed.")];
  }

  #causes(rows, range, chunks) {
    const [first, index] = range;
    const key = (...names) => JSON.stringify(names);
    const keys = new Set(rows.map((row) => key(row.kind, row.prefab, row.component, row.name)));
    const prefabs = new Set(rows.filter((row) => row.kind === "entity").map((row) => row.prefab));
    const has = (kind, prefab, { component, name }) => keys.has(key(kind, prefab.name, component, name));
    const latest = (events) => events.filter((each) => first <= each.index && each.index <= index).sort((a, b) => b.index - a.index);
    if (rows.every((row) => row.kind === "protocol")) {
      return [note("These bytes belong to no entity. This is all that happened in the tick."), ...this.#inTick(index, chunks.at(-1))];
    }
    const calls = latest(chunks.flatMap((chunk) => chunk.calls)).filter((call) => has("rpc", call.prefab, call.rpc));
    const isWanted = (prefab, property) => prefabs.has(prefab.name) || has("property", prefab, property);
    // A spawn has the values that are not their defaults. Those count as changed in its tick.
    const isSpawnWanted = ({ prefab, columns, born }) => prefabs.has(prefab.name)
      || columns.some((column, slot) => column.lastChange(born) === born && isWanted(prefab, prefab.properties[slot]));
    const added = latest(chunks.flatMap((chunk) => chunk.lives).map((life) => ({ ...life, index: life.born }))).filter(isSpawnWanted);
    const lists = [
      ["Latest calls", calls, (call) => this.#call(call, index)],
      ["Added lately", added, (life) => this.#line(life, index)],
      ["Latest changes", this.#changes(chunks, range, isWanted), (change) => this.#change(change, index)],
    ];
    const newest = ([, items]) => items[0]?.index ?? -1;
    const parts = lists.sort((a, b) => newest(b) - newest(a)).flatMap((list) => listed(...list));
    if (!parts.length) {
      parts.push(
        note(`None of this changed in the last ${LOOK_BACK_SECONDS} s. A value is also sent when its entity comes into a player's view, and again before the entity's next reliable RPC.`),
        ...listed("Largest values", this.#values(chunks.at(-1), index, isWanted), (value) => this.#change(value, index)),
      );
    }
    return [...this.#joins(range), ...parts];
  }

  /** Returns the last change of each wanted property: the latest first, and then the largest. */
  #changes(chunks, [first, last], isWanted) {
    const lives = chunks.flatMap((chunk) => chunk.lives);
    return this.#ranked(lives, isWanted, (column) => (column.lastChange(last) >= first ? column.lastChange(last) : null));
  }

  #values(chunk, index, isWanted) {
    return this.#ranked(chunk.livesAt(index), isWanted, () => index);
  }

  #ranked(lives, isWanted, indexOf) {
    const wanted = this.match.prefabs.map((prefab) => prefab.properties.map((property) => isWanted(prefab, property)));
    const found = new Map();
    for (const life of lives) {
      life.columns.forEach((column, slot) => {
        const index = wanted[life.prefab.number][slot] ? indexOf(column) : null;
        if (index !== null && this.match.knows(life, slot, index)) {
          const size = column.isText ? column.at(index).length : 0;
          found.set(`${life.id} ${slot}`, { id: life.id, prefab: life.prefab, slot, column, index, size });
        }
      });
    }
    return [...found.values()].sort((a, b) => b.index - a.index || b.size - a.size);
  }

  #joins([first, last]) {
    const joined = this.match.players.filter(({ joined }) => joined !== null && first <= joined && joined <= last);
    return listed("Joined", joined, ({ id }) => element("div", { className: "event" }, `Player ${id}, who is sent all in view`));
  }

  #change(change, now) {
    const { name } = change.prefab.properties[change.slot];
    return this.#line(change, now, named(name), change.column.textAt(change.index));
  }

  #call(call, now) {
    const args = call.args.map((text, i) => `${call.rpc.params[i]}=${text}`).join(", ");
    return this.#line(call, now, [named(call.rpc.name), call.to && small(` to players [${call.to.join(", ")}]`)], args);
  }

  #line(event, now, what, value) {
    const ago = this.match.ticks[now] - this.match.ticks[event.index];
    const when = ago > 0 && small(` ${counted(ago, "tick")} earlier`);
    return element("div", { className: "event" }, this.#entityLink(event), " ", what, when, value && code(value));
  }

  #entityLink({ id, prefab, index }) {
    return link(() => this.update({ entity: id, index, isPlaying: false }), named(prefab.name), ` #${id}`);
  }
}

/** Returns a heading and its items, or nothing. A long list is made a part at a time. */
function listed(title, items, render) {
  const from = (start) => {
    const rest = items.length - start - LISTED_AT_ONCE;
    const more = element("div", { className: "event" }, link(() => more.replaceWith(...from(start + LISTED_AT_ONCE)), `${numberText(rest)} more`));
    return [...items.slice(start, start + LISTED_AT_ONCE).map(render), ...(rest > 0 ? [more] : [])];
  };
  return items.length ? [element("h3", {}, `${title} (${numberText(items.length)})`), ...from(0)] : [];
}
