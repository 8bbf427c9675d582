// The table of bytes. Each byte is in one line, however the lines are grouped.
"use strict";

// Each gives the title of a row's line, and then what the title belongs to.
const GROUPINGS = {
  prefab: (row) => (row.kind === "protocol" ? ["Protocol", "no prefab"] : [row.prefab]),
  component: (row) => (row.component ? [row.component] : [row.kind === "entity" ? "Ids and masks" : "Protocol", "no component"]),
  member: (row) => [row.name, row.kind === "rpc" && "RPC", row.prefab || "protocol", row.component].filter(Boolean),
};

class BytesTable {
  #shown;

  constructor(match, update) {
    this.match = match;
    this.update = update;
  }

  show({ range, index, scope, grouping, group, player }) {
    const { match } = this;
    const ticks = scope === "tick" ? [index, index] : range;
    const shown = JSON.stringify([ticks, scope, grouping, group?.key, player]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    const groups = [...Map.groupBy(match.rows, (row) => JSON.stringify(GROUPINGS[grouping](row)))]
      .map(([key, rows]) => ({ key, rows, words: JSON.parse(key), bytes: this.#sum(rows, ticks) }))
      .filter((each) => each.bytes)
      .sort((a, b) => b.bytes - a.bytes);
    const total = this.#sum(match.rows, ticks);
    const numbers = (bytes, rows) => [
      numberText(bytes),
      `${(total ? (100 * bytes) / total : 0).toFixed(1)}%`,
      numberText(scope === "tick" ? this.#mean(rows, [0, match.last]) : this.#mean(rows, ticks)),
    ].map((text) => element("td", { className: "number" }, text));
    const lines = groups.map((each) => element(
      "tr",
      {
        className: each.key === group?.key ? "chosen" : "",
        title: each.words.join(" · "),
        style: `--share: ${(100 * each.bytes) / total}%`,
        onclick: () => this.#choose(each, ticks, each.key === group?.key),
      },
      cell(link(null, named(each.words[0])), " ", small(each.words.slice(1).flatMap((word, i) => [i && " · ", named(word)]))),
      numbers(each.bytes, each.rows),
    ));
    const what = match.player ? "Received" : "Sent to all players";
    const titles = ["Bytes", "Share", scope === "tick" ? "Mean tick" : "Per tick"];
    find("#bytes .body").replaceChildren(element(
      "table",
      {},
      element("thead", {}, element("tr", {}, element("th", {}, what), titles.map((t) => element("th", { className: "number" }, t)))),
      element("tbody", {}, lines),
      element("tfoot", {}, element("tr", {}, element("th", {}, "Total"), numbers(total, match.rows))),
    ));
  }

  #choose(group, ticks, wasChosen) {
    this.update(wasChosen ? { group: null } : { group, index: this.match.peakOf(group.rows, ticks), isPlaying: false });
  }

  #sum(rows, ticks) {
    return rows.reduce((sum, row) => sum + this.match.bytesIn(row, ticks), 0);
  }

  #mean(rows, [first, last]) {
    return this.#sum(rows, [first, last]) / (last - first + 1);
  }
}
