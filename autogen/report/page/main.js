// Holds what the reader has chosen, and shows it in each panel.
"use strict";

class Report {
  #isStale = false;
  #isDrawing = false;
  #series = {};
  #frame = 0;

  constructor(match) {
    this.match = match;
    this.state = {
      index: highest(match.overall.bytes, 0, match.last),
      range: [0, match.last],
      player: "", // Whose timeline it is, if not that of all.
      scope: "range",
      grouping: "member",
      group: null, // A line of the table of bytes.
      entity: null,
      isPlaying: false,
    };
    const update = (change) => this.update(change);
    this.timeline = new Timeline(match, update);
    this.bytes = new BytesTable(match, update);
    this.events = new EventList(match, update);
    this.map = new WorldMap(update);
    this.entity = new EntityPanel(match, update);
    this.#describe();
    this.#listen();
  }

  /** Changes the state. Changes that come while a chunk inflates are drawn together. */
  async update(change) {
    const { state } = this;
    Object.assign(state, change);
    state.index = Math.min(Math.max(state.index, 0), this.match.last);
    const [first, last] = state.range;
    // The tick stays in the range: a new range moves the tick, and a new tick the range.
    const beyond = state.index - Math.min(Math.max(state.index, first), last);
    if (change.range) state.index -= beyond;
    else state.range = [first + beyond, last + beyond];
    state.entity = this.match.idAt(state.entity, state.index);
    this.#isStale = true;
    if (this.#isDrawing) return;
    this.#isDrawing = find("main").ariaBusy = true;
    try {
      while (this.#isStale) {
        this.#isStale = false;
        await this.#draw({ ...state });
      }
    } finally {
      this.#isDrawing = find("main").ariaBusy = false;
    }
  }

  async #draw(state) {
    const { match } = this;
    if (this.#series.player !== state.player) this.#series = { player: state.player, values: await match.seriesOf(state.player) };
    const chunks = await match.chunksIn(this.events.rangeFor(state));
    this.#showControls(state);
    this.bytes.show(state);
    this.events.show(state, chunks);
    this.entity.show(state, chunks.at(-1));
    this.map.show(state, chunks.at(-1), match.chunks[countUpTo(match.chunks, state.index) - 1]);
    this.timeline.show(state, this.#series.values);
  }

  #describe() {
    const { match } = this;
    const sum = (series) => series.reduce((a, b) => a + b, 0);
    document.title = find("#name").textContent = match.name;
    find("#summary").textContent = [
      match.player ? `Recorded by player ${match.player}` : `Recorded by the server, with ${counted(match.players.length, "player")}`,
      `${clockText(match.time(0), 0)} to ${clockText(match.time(match.last), 0)}`,
      `${counted(match.ticks.length, "tick")} at ${numberText(1 / match.dt)} Hz`,
      `${counted(sum(match.overall.bytes), "byte")} ${match.player ? "received" : "sent"}`,
      counted(sum(match.overall.corrections), "correction"),
    ].join(" · ");
    find("#player").hidden = Boolean(match.player);
    for (const { id } of match.players) find("#player").add(new Option(`Player ${id}`, id));
  }

  #showControls(state) {
    const [{ match }, { index, range: [first, last] }] = [this, state];
    const isWhole = last - first === match.last;
    Object.assign(find("#scrubber"), { min: first, max: last, value: index });
    find("#time").value = clockText(match.time(index));
    find("#tick").value = match.ticks[index];
    find("#player").value = state.player;
    find("#play").textContent = state.isPlaying ? "Pause" : "Play";
    find("#zoom-out").disabled = isWhole;
    find("#next-correction").disabled = this.#nextCorrection() < 0;
    find("#scope [value=range]").textContent = isWhole ? "Whole match" : "Zoomed range";
    for (const button of document.querySelectorAll(".choice button")) {
      button.ariaPressed = state[button.parentNode.id] === button.value;
    }
  }

  #listen() {
    const { match, state } = this;
    const go = (index) => this.update({ index, isPlaying: false });
    find("#scrubber").oninput = ({ target }) => go(target.valueAsNumber);
    find("#tick").onchange = ({ target }) => go(target.value ? match.indexAt(target.valueAsNumber * match.dt) : state.index);
    find("#back").onclick = () => go(state.index - 1);
    find("#forward").onclick = () => go(state.index + 1);
    find("#play").onclick = () => (state.isPlaying ? go(state.index) : this.#play());
    find("#player").onchange = ({ target }) => this.update({ player: target.value });
    find("#zoom-out").onclick = () => this.update({ range: [0, match.last] });
    find("#next-correction").onclick = () => this.update({ index: this.#nextCorrection(), group: null, isPlaying: false });
    for (const button of document.querySelectorAll(".choice button")) {
      button.onclick = () => this.update({ [button.parentNode.id]: button.value, group: null });
    }
    addEventListener("resize", () => this.update({}));
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.update({});
  }

  /** Returns the next tick with a correction, starting again after the last, or -1. */
  #nextCorrection() {
    const { corrections } = this.#series.values;
    const later = corrections.findIndex((count, index) => count > 0 && index > this.state.index);
    return later >= 0 ? later : corrections.findIndex((count) => count > 0);
  }

  #play() {
    const { match, state } = this;
    const [first, last] = state.range;
    const [began, from] = [performance.now(), match.time(state.index < last ? state.index : first)];
    const step = () => {
      const index = Math.min(match.indexAt(from + (performance.now() - began) / 1000), state.range[1]);
      const isPlaying = index < state.range[1];
      if (index !== state.index || isPlaying !== state.isPlaying) this.update({ index, isPlaying });
      this.#frame = requestAnimationFrame(() => state.isPlaying && step());
    };
    cancelAnimationFrame(this.#frame);
    step();
  }
}

addEventListener("unhandledrejection", ({ reason }) => {
  Object.assign(find("#error"), { hidden: false, textContent: `The report is damaged, or this browser is too old for it: ${reason}` });
});
Match.open().then((match) => new Report(match).update({}));
