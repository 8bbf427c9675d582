// Loads a game, runs it, and shows what is happening whenever it is not being played.

import { runFrames } from "./frames.js";
import { loadPython, readManifest } from "./loading.js";

const element = (id) => document.getElementById(id);

// Whatever comes from a server or a game is shown as text, and never as HTML.
const screen = {
  isFinal: false,
  show(heading, detail) {
    if (this.isFinal) return;
    element("screen").hidden = false;
    element("heading").textContent = heading;
    element("detail").textContent = detail;
  },
  hide() {
    element("screen").hidden = !this.isFinal;
  },
  wait(heading) {
    this.show(heading, "");
    element("progress").removeAttribute("value");
  },
  progress(done, total) {
    if (done >= total) return this.wait("Starting");
    const megabytes = (bytes) => (bytes / 1e6).toFixed(1);
    this.show("Loading", `${megabytes(done)} of ${megabytes(total)} MB`);
    element("progress").value = done / total;
  },
  // The first ending stays, since it is the cause of any other.
  end(heading, detail) {
    this.show(heading, detail);
    this.isFinal = true;
    element("progress").hidden = true;
    element("again").hidden = false;
  },
  fail(heading, detail) {
    console.error(detail);
    if (!this.isFinal) element("screen").classList.add("failed");
    this.end(heading, detail);
  },
};

// A browser escapes spaces and accents in its address, but leaves a lone % as it is.
function unescaped(text) {
  const byte = (digits) => parseInt(digits, 16);
  return text.replace(/(%[0-9a-f]{2})+/gi, (escapes) =>
    new TextDecoder().decode(Uint8Array.from(escapes.split("%").slice(1), byte)),
  );
}

// A link cannot replace the packed server, or it could send a player's token anywhere.
function joinString(packed) {
  const server = packed || new URLSearchParams(location.search).get("join");
  return !server || server.includes("#") ? server : server + unescaped(location.hash);
}

// Gives the canvas one pixel for each of the screen's. A change also clears it.
function fit(canvas) {
  const width = Math.max(1, Math.round(innerWidth * devicePixelRatio));
  const height = Math.max(1, Math.round(innerHeight * devicePixelRatio));
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
}

async function play() {
  const manifest = await readManifest();
  const server = joinString(manifest.join);
  if (!server) {
    screen.end("No server", "Add ?join=ws://HOST:PORT to this page's address.");
    return;
  }
  // A browser loads nothing for a link that differs only in its room.
  addEventListener("hashchange", () => {
    if (screen.isFinal && joinString(manifest.join) !== server) location.reload();
  });
  const python = await loadPython(manifest, (done, total) => screen.progress(done, total));
  screen.wait("Starting");

  const canvas = element("game");
  fit(canvas);
  const player = python.pyimport("autogen.web.page.player").Player(screen);
  if (!player.start(manifest.module, server, canvas)) return;
  addEventListener("pagehide", () => player.leave());
  // What a game's own event listener raises.
  addEventListener("error", ({ error }) => {
    if (error instanceof python.ffi.PythonError) player.crash(error.message);
  });
  const step = player.step;
  await runFrames((dt, isVisible) => {
    if (isVisible) fit(canvas);
    return step(dt, isVisible);
  });
}

element("again").addEventListener("click", () => location.reload());
play().catch((error) => screen.fail("The game could not run", String(error)));
