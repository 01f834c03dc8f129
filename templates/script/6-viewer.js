// Asks the viewer for what the site has no page of: any two runs, commits or releases, and older runs.
// The viewer is benchpub's own Go code as WebAssembly (see site/viewer), so no verdict is computed here.

/** @type {Promise<ViewerHost> | undefined} */
let viewer;

/**
 * @param {string} script
 * @returns {Promise<ViewerHost>}
 */
async function startViewer(script) {
  const text = atob(await loadData(script));
  const compressed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) compressed[i] = text.charCodeAt(i);
  const binary = new Blob([compressed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const go = new Go();
  const response = new Response(binary, { headers: { "Content-Type": "application/wasm" } });
  const { instance } = await WebAssembly.instantiateStreaming(response, go.importObject);
  /** @type {ViewerHost} */
  const host = { read: (path, done) => void loadData(`../${path}`).then((data) => done(data, ""), (error) => done("", error.message)) };
  window.benchpubHost = host;
  void go.run(instance); // runs until it has set host.ask, and then waits
  return host;
}

/**
 * @param {object} request as viewer.Request in Go
 * @returns {Promise<string>}
 */
async function ask(request) {
  viewer ??= startViewer(all("[data-viewer]")[0].dataset.viewer ?? "");
  const host = await viewer.catch((error) => {
    viewer = undefined;
    throw error;
  });
  return new Promise((resolve, reject) => {
    host.ask?.(JSON.stringify(request), (answer, problem) => (problem ? reject(new Error(problem)) : resolve(answer)));
  });
}

let shownRequest = "";

/** @returns {Record<string, unknown> | undefined} what the page is for, or else what its form names */
function wantedRequest() {
  const fixed = all("[data-viewer]")[0].dataset.request;
  if (fixed) return JSON.parse(fixed);
  const [base, candidate] = ["base", "candidate"].map((name) => chosen(name)[0].trim());
  return candidate ? { Base: base, Candidate: candidate } : undefined;
}

/** A name that is half typed is not looked up until the form is sent. */
function isTyping() {
  const field = document.activeElement;
  return field instanceof HTMLInputElement && field.list !== null && ![...field.list.options].some(({ value }) => value === field.value);
}

/** @param {boolean} [atOnce] whether to go ahead while a name is being typed */
async function updateViewed(atOnce = false) {
  const [place] = all("[data-viewer]");
  if (!place || (isTyping() && !atOnce)) return;
  const request = wantedRequest();
  const asked = JSON.stringify(request) ?? "";
  if (asked === shownRequest) return;
  shownRequest = asked;
  place.ariaBusy = String(Boolean(request));
  if (!request) return place.replaceChildren();
  fill(place, "notice", request.Candidate ? "Judging…" : "Reading the run…");
  const [template, data] = await ask(request).then(
    (answer) => [request.Candidate ? "comparison" : "kept-run", JSON.parse(answer)],
    (error) => ["notice", `This cannot be shown: ${error.message}.`],
  );
  if (asked !== shownRequest) return;
  fill(place, template, data);
  place.ariaBusy = "false";
  connect();
}

/** @param {HTMLElement} button */
async function download({ dataset: { format, name } }) {
  const text = await ask({ ...wantedRequest(), Format: format });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob([text])), download: `${name}.${format}` }).click();
}
