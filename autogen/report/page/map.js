// The entities from above: x to the right, and y up.
"use strict";

const PICK_PIXELS = 14;
const TRAIL_TICKS = 90;
const prefabColour = (prefab) => `oklch(0.66 0.15 ${(255 + prefab.number * 137.5) % 360})`;

class WorldMap {
  #canvas = find("#ground canvas");
  #bounds = null; // It only grows, so that the picture stays still while the time moves.
  #view = { x: 0, y: 0, scale: 1 };
  #isMovedByHand = false;
  #dots = [];

  constructor(update) {
    const canvas = this.#canvas;
    let dragged = 0;
    const move = (right, down, zoom) => {
      const { x, y, scale } = this.#view;
      this.#view = { x: x + right / scale, y: y - down / scale, scale: Math.min(Math.max(scale * zoom, 1e-40), 1e5) };
      this.#isMovedByHand = true;
      update({});
    };
    canvas.onpointerdown = (event) => {
      dragged = 0;
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      const life = this.#pick(event);
      canvas.title = life ? `${life.prefab.name} #${life.id}` : "";
      if (event.buttons && (dragged += Math.hypot(event.movementX, event.movementY)) > 4) move(-event.movementX, -event.movementY, 1);
    };
    canvas.onclick = (event) => {
      if (dragged <= 4 && this.#pick(event)) update({ entity: this.#pick(event).id });
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      const zoom = Math.exp(-event.deltaY / 400);
      const kept = 1 - 1 / zoom; // What is under the pointer stays there.
      move((event.offsetX - canvas.clientWidth / 2) * kept, (event.offsetY - canvas.clientHeight / 2) * kept, zoom);
    };
    find("#fit").onclick = () => {
      [this.#bounds, this.#isMovedByHand] = [null, false];
      update({});
    };
  }

  show({ index, entity }, chunk, chunkStart) {
    const lives = chunk.livesAt(index);
    const placed = lives.map((life) => ({ life, point: chunk.position(life, index) })).filter((each) => each.point);
    if (!this.#isMovedByHand) this.#fit(placed);
    this.#dots = placed.map(({ life, point }) => ({ life, pixel: this.#pixel(point) }));
    const pen = this.#clear();
    this.#drawGrid(pen);
    const radius = placed.length > 500 ? 2 : 3.5;
    for (const { life, pixel } of this.#dots) {
      pen.fillStyle = prefabColour(life.prefab);
      pen.fill(circle(pixel, life.owner.at(index) ? radius + 2 : radius));
    }
    const chosen = this.#dots.find(({ life }) => life.id === entity);
    if (chosen) this.#drawChosen(pen, chosen, chunk, [Math.max(index - TRAIL_TICKS, chunkStart, chosen.life.born), index]);
    const legend = [...Map.groupBy(lives, (life) => life.prefab)].sort(([a], [b]) => a.number - b.number);
    find("#legend").replaceChildren(...legend.map(([prefab, { length }]) => (
      element("span", {}, element("i", { style: `background: ${prefabColour(prefab)}` }), named(prefab.name), " ", small(numberText(length)))
    )));
    if (!placed.length) find("#legend").append(small("No entity has the stock transform or a Spatial component in this tick."));
  }

  #fit(placed) {
    for (const { point: [x, y] } of placed) {
      const [left, bottom, right, top] = this.#bounds ?? [x, y, x, y];
      this.#bounds = [Math.min(left, x), Math.min(bottom, y), Math.max(right, x), Math.max(top, y)];
    }
    const [left, bottom, right, top] = this.#bounds ?? [0, 0, 0, 0];
    const { clientWidth, clientHeight } = this.#canvas;
    const scale = 0.85 * Math.min(clientWidth / Math.max(right - left, 10), clientHeight / Math.max(top - bottom, 10));
    this.#view = { x: (left + right) / 2, y: (bottom + top) / 2, scale };
  }

  #pixel([x, y]) {
    const [view, canvas] = [this.#view, this.#canvas];
    return [canvas.clientWidth / 2 + (x - view.x) * view.scale, canvas.clientHeight / 2 - (y - view.y) * view.scale];
  }

  #pick({ offsetX, offsetY }) {
    let [nearest, least] = [null, PICK_PIXELS];
    for (const { life, pixel: [x, y] } of this.#dots) {
      const distance = Math.hypot(x - offsetX, y - offsetY);
      if (distance <= least) [nearest, least] = [life, distance];
    }
    return nearest;
  }

  #clear() {
    const canvas = this.#canvas;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    return pen;
  }

  #drawGrid(pen) {
    const [{ x, y, scale }, { clientWidth: width, clientHeight: height }] = [this.#view, this.#canvas];
    const power = 10 ** Math.floor(Math.log10(60 / scale));
    const step = power * ([1, 2, 5].find((each) => each * power * scale >= 60) ?? 10);
    const lines = Math.ceil(Math.max(width, height) / 120) + 1;
    const [line, muted] = [themeColour("line"), themeColour("muted")];
    for (let n = -lines; n <= lines; n++) {
      const point = [x, y].map((middle) => Number(((Math.round(middle / step) + n) * step).toPrecision(12)));
      const [across, down] = this.#pixel(point).map(Math.round);
      pen.fillStyle = line;
      pen.fillRect(across, 0, 1, height);
      pen.fillRect(0, down, width, 1);
      pen.fillStyle = muted;
      if (across > 40) pen.fillText(point[0], across + 4, height - 4);
      if (down < height - 16) pen.fillText(point[1], 12, down - 4);
    }
  }

  #drawChosen(pen, { life, pixel }, chunk, [first, last]) {
    pen.strokeStyle = pen.fillStyle = themeColour("text");
    pen.lineWidth = 1.5;
    pen.stroke(circle(pixel, 9));
    pen.fillText(`#${life.id}`, pixel[0] + 13, pixel[1] + 4);
    pen.globalAlpha = 0.4;
    for (let index = first; index <= last; index++) {
      const point = chunk.position(life, index);
      if (point) pen.lineTo(...this.#pixel(point));
    }
    pen.stroke();
  }
}

function circle([x, y], radius) {
  const path = new Path2D();
  path.arc(x, y, radius, 0, 2 * Math.PI);
  return path;
}
