// The charts of bytes, round trip, loss and corrections. uPlot is given no text of the game's.
"use strict";

const AXIS_WIDTH = 64;
const RIGHT_MARGIN = 20;
const SNAP_PIXELS = 8;
const CHARTS = [
  { series: "bytes", beside: "other_bytes", scale: 1, unit: " B", least: 10 },
  { series: "round_trip", title: "Round trip", scale: 1000, unit: " ms", least: 10 },
  { series: "loss", title: "Loss", scale: 100, unit: "%", least: 1 },
  { series: "corrections", title: "Corrections", scale: 1, unit: "", least: 2, hasTimes: true },
];
const TIME_STEPS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 14400, 86400];
const SHORT_NUMBERS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

class Timeline {
  #drawn = [];
  #plots = [];
  #range;
  #series;

  constructor(match, update) {
    this.match = match;
    this.update = update;
    find("#charts").append(...CHARTS.flatMap(({ series }) => [
      element("div", { id: `readout-${series}`, className: "readout" }),
      element("div", { id: `chart-${series}`, className: "chart" }),
    ]));
  }

  show({ range, index, player }, series) {
    const { clientWidth, clientHeight } = find("#charts");
    const looks = [...range, series, clientWidth, clientHeight, themeColour("text")];
    if (looks.some((each, i) => each !== this.#drawn[i])) {
      [this.#drawn, this.#range, this.#series] = [looks, range, series];
      for (const plot of this.#plots) plot.destroy();
      this.#plots = CHARTS.map((chart) => this.#draw(chart));
    }
    const [start, end] = this.#span();
    find("#cursor").style.left = `${AXIS_WIDTH + ((this.match.time(index) - start) / (end - start)) * this.#width()}px`;
    for (const chart of CHARTS) find(`#readout-${chart.series}`).replaceChildren(...this.#readout(chart, index, player));
  }

  #width() {
    return Math.max(find("#charts").clientWidth - AXIS_WIDTH - RIGHT_MARGIN, 1);
  }

  /** Returns the seconds at the two edges. There is some room, for a spike in the first tick. */
  #span() {
    const [start, end] = this.#range.map((index) => this.match.time(index));
    const room = Math.max((end - start) / 200, this.match.dt / 2);
    return [start - room, end + room];
  }

  #draw(chart) {
    const { series, beside, scale, unit, least, hasTimes } = chart;
    const [{ match }, holder] = [this, find(`#chart-${series}`)];
    const names = [beside, series].filter(Boolean);
    const picked = names.flatMap((name) => extremes(this.#series[name], this.#range, Math.ceil(this.#width() / 2)));
    const indexes = [...new Set(picked)].sort((a, b) => a - b);
    const values = names.map((name) => indexes.map((i) => (Number.isNaN(this.#series[name][i]) ? null : this.#series[name][i] * scale)));
    const axis = { stroke: themeColour("muted"), font: "11px system-ui, sans-serif", grid: { stroke: themeColour("line"), width: 1 }, ticks: { show: false } };
    const times = (_, splits, _axis, _space, step) => splits.map((time) => (hasTimes && time >= 0 ? clockText(time, step < 1 ? 2 : 0) : ""));
    const plot = new uPlot({
      width: holder.clientWidth,
      height: holder.clientHeight,
      padding: [5, RIGHT_MARGIN, hasTimes ? 0 : 5, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { setScale: false, dist: 5 }, bind: { dblclick: () => null } },
      scales: { x: { time: false, range: this.#span() }, y: { range: [0, 1.05 * Math.max(least, ...values.flat())] } },
      axes: [
        { ...axis, size: hasTimes ? 24 : 0, space: 80, incrs: TIME_STEPS, values: times },
        { ...axis, size: AXIS_WIDTH, space: 16, values: (_, splits) => splits.map((value) => axisText(value, unit)) },
      ],
      series: [{}, ...names.map((name) => ({ stroke: themeColour(name), width: name === series ? 1.5 : 1, points: { size: 4, space: 10, fill: themeColour(name) } }))],
      hooks: { setSelect: [({ select }) => select.width && this.#zoom(plot, select)] },
    }, [indexes.map((index) => match.time(index)), ...values], holder);
    const tip = plot.over.appendChild(element("div", { className: "tip" }));
    plot.over.onclick = (event) => this.update({ index: this.#snap(plot, series, event), scope: "tick", group: null, isPlaying: false });
    plot.over.onmousemove = (event) => {
      const index = this.#snap(plot, series, event);
      tip.textContent = `${this.#text(chart, series, index)} at ${clockText(match.time(index))}`;
      tip.style.left = `${Math.min(event.offsetX + 10, this.#width() - tip.offsetWidth)}px`;
    };
    return plot;
  }

  #zoom(plot, { left, width }) {
    const range = [left, left + width].map((pixel) => this.match.indexAt(plot.posToVal(pixel, "x")));
    plot.setSelect({ width: 0, height: 0 }, false);
    this.update({ range, scope: "range" });
  }

  /** Returns the tick that the pointer means. Many share a pixel, so it is the highest near it. */
  #snap(plot, series, { offsetX }) {
    const [first, last] = this.#range;
    const [from, under, to] = [-SNAP_PIXELS, 0, SNAP_PIXELS]
      .map((aside) => Math.min(Math.max(this.match.indexAt(plot.posToVal(offsetX + aside, "x")), first), last));
    return highest(this.#series[series], from, to, under);
  }

  #text({ scale, unit }, series, index) {
    const value = this.#series[series][index];
    return Number.isNaN(value) ? "not connected" : numberText(value * scale) + unit;
  }

  #readout(chart, index, player) {
    const [{ match }, { series, beside, title }] = [this, chart];
    const [down, up] = match.player ? ["Received", "Sent"] : ["Sent", "Received"];
    const hasLeader = !match.player && !player && this.#series[series][index] > 0;
    const leader = hasLeader && match.players[match.leaders[series][index] - 1];
    return [
      element("b", { style: `color: var(--${series})` }, title ?? down),
      element("output", {}, this.#text(chart, series, index)),
      leader && small("highest: ", link(() => this.update({ player: leader.id }), `player ${leader.id}`)),
      beside && element("b", { style: `color: var(--${beside})` }, up),
      beside && element("span", {}, this.#text(chart, beside, index)),
    ].filter(Boolean);
  }
}

function axisText(value, unit) {
  const [size, prefix] = unit !== " B" || value < 1e3 ? [1, unit] : value < 1e6 ? [1e3, " kB"] : [1e6, " MB"];
  return SHORT_NUMBERS.format(value / size) + prefix;
}

/** Returns the ticks to draw: the lowest and the highest of each bucket, so no spike is lost. */
function extremes(series, [first, last], buckets) {
  const size = Math.ceil((last - first + 1) / buckets);
  const indexes = [];
  for (let start = first; start <= last; start += size) {
    const end = Math.min(start + size - 1, last);
    const high = highest(series, start, end);
    let low = high;
    for (let i = start; i <= end; i++) if (series[i] < series[low]) low = i;
    indexes.push(low, high);
  }
  return indexes;
}
