// Makes the page's elements and words. Strings become text nodes, and never markup.
"use strict";

const find = (selector) => document.querySelector(selector);
const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

/** A name from the game. One that reads from right to left must not turn its neighbours. */
const named = (text) => element("bdi", {}, text);
const code = (text) => element("code", {}, text);
const small = (...children) => element("small", {}, ...children);
const note = (text) => element("p", { className: "note" }, text);
const cell = (...children) => element("td", {}, ...children);
const link = (onclick, ...children) => element("button", { className: "link", onclick }, ...children);

const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const numberText = (number) => NUMBERS.format(number);
const counted = (count, noun) => `${numberText(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Writes a time as `--from` and `--to` take it. */
function clockText(seconds, decimals = 3) {
  const units = Math.round(seconds * 10 ** decimals);
  const minute = 60 * 10 ** decimals;
  const rest = ((units % minute) / 10 ** decimals).toFixed(decimals);
  return `${Math.floor(units / minute)}:${rest.padStart(decimals ? decimals + 3 : 2, "0")}`;
}

/** Shows a correction, with the two values of each property that was wrong. */
function correctionElement({ prefab, replayed, cause, differences }, ...title) {
  const rows = differences.flatMap(([slot, predicted, actual]) => {
    const { component, name } = prefab.properties[slot];
    return [
      element("tr", {}, element("th", { colSpan: 2 }, named(name), " ", small(named(component)))),
      element("tr", { className: "predicted" }, cell("Predicted"), cell(code(predicted))),
      element("tr", { className: "actual" }, cell("Server"), cell(code(actual))),
    ];
  });
  const details = small(` ${numberText(replayed)} replayed`, cause && [". Likely cause: ", named(cause)]);
  return element("div", { className: "correction" }, ...title, details, element("table", {}, rows));
}
