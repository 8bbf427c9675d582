// Downloads Pyodide and a game's files, and counts the bytes as they come.

const MANIFEST = "autogen-web.json";
const HOME = "/game";

const urlOf = (name) =>
  new URL(name.split("/").map(encodeURIComponent).join("/"), location.href).href;

async function checked(name, request) {
  const response = await request.catch(() => null);
  if (response?.ok) return response;
  throw new Error(`cannot download ${name}: ${response?.status ?? "no answer"}`);
}

export async function readManifest() {
  return (await checked(MANIFEST, fetch(MANIFEST, { cache: "no-cache" }))).json();
}

// Returns Pyodide, with the game's code, assets and wheels in place.
export async function loadPython(manifest, showProgress) {
  if (!globalThis.WebAssembly) throw new Error("this browser has no WebAssembly");
  const names = Object.keys(manifest.files);
  const under = (folder) => names.filter((name) => name.startsWith(folder));
  const [assets, wheels] = [under("assets/"), under("wheels/")];
  const fetched = under(manifest.pyodide).filter((name) => !name.endsWith(".mjs"));
  const counted = [manifest.code, ...assets, ...wheels, ...fetched];
  const total = counted.reduce((sum, name) => sum + manifest.files[name], 0);
  const byUrl = new Map(counted.map((name) => [urlOf(name), name]));

  let done = 0;
  let fail;
  const failure = new Promise((_, reject) => (fail = reject));
  async function count(name, response) {
    const reader = response.body.getReader();
    const cut = () => Promise.reject(new Error(`the download of ${name} was cut short`));
    for (let part; !(part = await reader.read().catch(cut)).done; ) {
      showProgress((done += part.value.length), total);
    }
  }

  // Pyodide reports neither its progress nor a failed download, so watch its requests.
  const plainFetch = globalThis.fetch;
  const counting = [];
  globalThis.fetch = async (resource, options) => {
    const name = byUrl.get(String(resource));
    if (!name) return plainFetch(resource, options);
    const request = checked(name, plainFetch(resource, options));
    counting.push(request.then((response) => count(name, response.clone())).catch(fail));
    // A failure is already reported, and Pyodide would only leave it unhandled.
    const response = await request.catch(() => new Promise(() => {}));
    const type = "application/wasm";
    const isMislabelled = name.endsWith(".wasm") && response.headers.get("Content-Type") !== type;
    return isMislabelled ? new Response(response.body, { headers: { "Content-Type": type } }) : response;
  };
  // An asset keeps its name from one build to the next, so a cached one may be old.
  const download = async (name) =>
    new Uint8Array(await (await fetch(urlOf(name), { cache: "no-cache" })).arrayBuffer());

  async function load() {
    const indexURL = new URL(manifest.pyodide, location.href).href;
    const [python, code, ...contents] = await Promise.all([
      import(`${indexURL}pyodide.mjs`).then((module) => module.loadPyodide({ indexURL })),
      ...[manifest.code, ...assets].map(download),
    ]);
    const errorCallback = (message) => fail(new Error(message));
    if (wheels.length) await python.loadPackage(wheels.map(urlOf), { errorCallback });
    python.FS.mkdirTree(HOME);
    python.FS.chdir(HOME);
    python.unpackArchive(code, "zip");
    assets.forEach((name, index) => {
      const path = name.replace("assets", HOME);
      python.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
      python.FS.writeFile(path, contents[index]);
    });
    python.runPython(`import sys; sys.path.insert(0, "${HOME}")`);
    await Promise.all(counting);
    return python;
  }

  showProgress(0, total);
  try {
    return await Promise.race([failure, load()]);
  } finally {
    globalThis.fetch = plainFetch;
  }
}
