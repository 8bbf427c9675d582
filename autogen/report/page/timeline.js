// The charts of bytes, round trip, loss and corrections. Plotly is given no text of the game's.
"use strict";

const MARGIN = { l: 56, r: 16, t: 0, b: 24 };
const READOUT_HEIGHT = 22;
const SNAP_PIXELS = 8;
const PANELS = [
  { series: "bytes", share: 0.37, scale: 1, unit: " B", least: 10 },
  { series: "round_trip", title: "Round trip", share: 0.21, scale: 1000, unit: " ms", least: 10 },
  { series: "loss", title: "Loss", share: 0.21, scale: 100, unit: "%", least: 1 },
  { series: "corrections", title: "Corrections", share: 0.21, scale: 1, unit: "", least: 2 },
];

class Timeline {
  #chart = find("#chart");
  #drawn = [];
  #range;
  #series;

  constructor(match, update) {
    this.match = match;
    this.update = update;
  }

  async show({ range, index, player }, series) {
    const looks = [...range, series, this.#chart.clientWidth, this.#chart.clientHeight, themeColour("text")];
    if (looks.some((each, i) => each !== this.#drawn[i])) {
      const isFirst = !this.#drawn.length;
      [this.#drawn, this.#range, this.#series] = [looks, range, series];
      await this.#draw();
      if (isFirst) this.#listen();
    }
    const [start, end] = this.#span();
    const left = MARGIN.l + ((this.match.time(index) - start) / (end - start)) * this.#width();
    find("#cursor").style.cssText = `left: ${left}px; top: ${READOUT_HEIGHT}px; bottom: ${MARGIN.b}px`;
    find("#readouts").replaceChildren(...PANELS.map((panel, n) => this.#readout(panel, n, index, player)));
  }

  #width() {
    return Math.max(this.#chart.clientWidth - MARGIN.l - MARGIN.r, 1);
  }

  #height() {
    return Math.max(this.#chart.clientHeight - MARGIN.b, 200);
  }

  /** Returns the seconds at the two edges. There is some room, for a spike in the first tick. */
  #span() {
    const [start, end] = this.#range.map((index) => this.match.time(index));
    const room = Math.max((end - start) / 200, this.match.dt / 2);
    return [start - room, end + room];
  }

  #draw() {
    const grid = { gridcolor: themeColour("line"), zerolinecolor: themeColour("line") };
    const layout = {
      width: this.#chart.clientWidth,
      height: this.#chart.clientHeight,
      margin: MARGIN,
      showlegend: false,
      hovermode: "x",
      hoverdistance: -1,
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      font: { color: themeColour("muted"), size: 11, family: "system-ui, sans-serif" },
      xaxis: { ...grid, ...timeLabels(this.#span(), this.#width()), range: this.#span(), anchor: `y${PANELS.length}`, zeroline: false, hoverformat: ".3f" },
    };
    const traces = [this.#trace("other_bytes", 0), ...PANELS.map((panel, n) => this.#trace(panel.series, n))];
    PANELS.forEach(({ share, least, unit, series }, n) => {
      const top = 1 - topOf(n);
      const values = traces.filter((trace) => trace.meta === n).flatMap((trace) => trace.y);
      layout[`yaxis${n ? n + 1 : ""}`] = {
        ...grid,
        domain: [Math.max(top - share, 0), top - READOUT_HEIGHT / this.#height()],
        range: [0, 1.08 * Math.max(least, ...values)],
        fixedrange: true,
        nticks: n ? 3 : 5,
        ticksuffix: unit.trim(),
        tickformat: series === "bytes" ? "~s" : "",
      };
    });
    return Plotly.react(this.#chart, traces, layout, { displayModeBar: false, doubleClick: false, showTips: false });
  }

  #trace(name, n) {
    const [series, { scale, unit }] = [this.#series[name], PANELS[n]];
    const indexes = extremes(series, this.#range, Math.ceil(this.#width() / 2));
    const isMain = name === PANELS[n].series;
    return {
      meta: n,
      yaxis: `y${n ? n + 1 : ""}`,
      x: indexes.map((index) => this.match.time(index)),
      y: indexes.map((index) => (Number.isNaN(series[index]) ? null : series[index] * scale)),
      mode: indexes.length < 80 ? "lines+markers" : "lines",
      marker: { size: 4 },
      line: { color: themeColour(name), width: isMain ? 1.5 : 1, simplify: false },
      ...(isMain ? { hovertemplate: `%{y:,.6~r}${unit}<extra></extra>` } : { hoverinfo: "skip" }),
    };
  }

  #readout({ series, title, scale, unit }, n, index, player) {
    const { match } = this;
    const text = (name) => {
      const value = this.#series[name][index];
      return Number.isNaN(value) ? "not connected" : numberText(value * scale) + unit;
    };
    const [down, up] = match.player ? ["Received", "Sent"] : ["Sent", "Received"];
    const leader = !match.player && !player && this.#series[series][index] > 0 && match.players[match.leaders[series][index] - 1];
    return element(
      "div",
      { id: `readout-${series}`, style: `left: ${MARGIN.l}px; right: ${MARGIN.r}px; top: ${topOf(n) * this.#height() + 4}px` },
      element("b", { style: `color: var(--${series})` }, title ?? down),
      element("output", {}, text(series)),
      leader && small("highest: ", link(() => this.update({ player: leader.id }), `player ${leader.id}`)),
      !title && [element("b", { style: "color: var(--other_bytes)" }, up), element("span", {}, text("other_bytes"))],
    );
  }

  #listen() {
    const { match } = this;
    this.#chart.on("plotly_relayout", ({ "xaxis.range[0]": start, "xaxis.range[1]": end }) => {
      if (start === undefined && end === undefined) return;
      const [oldStart, oldEnd] = this.#span();
      this.#drawn[0] = null; // Plotly has moved the axis, even if the ticks stay the same.
      this.update({ range: [match.indexAt(start ?? oldStart), match.indexAt(end ?? oldEnd)], scope: "range" });
    });
    // Many ticks share a pixel, so a click means the highest one that is close to it.
    this.#chart.on("plotly_click", ({ points: [{ x, data }] }) => {
      const [[start, end], [first, last]] = [this.#span(), this.#range];
      const reach = (SNAP_PIXELS * (end - start)) / this.#width();
      const [from, to] = [Math.max(match.indexAt(x - reach), first), Math.min(match.indexAt(x + reach), last)];
      const index = highest(this.#series[PANELS[data.meta].series], from, to, match.indexAt(x));
      this.update({ index, scope: "tick", group: null, isPlaying: false });
    });
  }
}

const topOf = (n) => PANELS.slice(0, n).reduce((sum, panel) => sum + panel.share, 0);

/** Returns the ticks to draw: the lowest and the highest of each bucket, so no spike is lost. */
function extremes(series, [first, last], buckets) {
  const size = Math.ceil((last - first + 1) / buckets);
  const indexes = [];
  for (let start = first; start <= last; start += size) {
    const end = Math.min(start + size - 1, last);
    const high = highest(series, start, end);
    let low = high;
    for (let i = start; i <= end; i++) if (series[i] < series[low]) low = i;
    indexes.push(...(low === high ? [low] : [Math.min(low, high), Math.max(low, high)]));
  }
  return indexes;
}

function timeLabels([start, end], width) {
  const least = ((end - start) * 80) / width;
  const steps = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800];
  const step = steps.find((each) => each >= least) ?? Math.ceil(least / 3600) * 3600;
  const first = Math.ceil(Math.max(start, 0) / step);
  const tickvals = Array.from({ length: Math.floor(end / step) - first + 1 }, (_, i) => (first + i) * step);
  return { tickvals, ticktext: tickvals.map((time) => clockText(time, step < 1 ? 2 : 0)) };
}
