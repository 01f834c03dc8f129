// Fills the templates of html/shared.html, as Go does, and loads the data for them.

/** @param {unknown} value */
const escapeHTML = (value) => String(value ?? "").replace(/[&<>"']/g, (letter) => `&#${letter.charCodeAt(0)};`);

/** @param {unknown} value */
const isSet = (value) => (Array.isArray(value) ? value.length > 0 : Boolean(value));

/** @typedef {(dot: any) => string} Filler */

/** @type {Map<string, Filler>} */
const fillers = new Map();

/**
 * Returns the reader of a field such as .Case.URL. A lone dot is the value itself.
 * @param {string} path
 */
function field(path) {
  const names = path.split(".").filter(Boolean);
  return (/** @type {any} */ dot) => names.reduce((value, name) => value?.[name], dot);
}

/**
 * Compiles parts up to the next else or end, and says which of those it met.
 * @param {string[]} parts text and actions in turn, the last first
 * @returns {[Filler, string]}
 */
function compileUntil(parts) {
  /** @type {Filler[]} */
  const steps = [];
  for (;;) {
    const text = parts.pop() ?? "";
    steps.push(() => text);
    const [word, ...rest] = (parts.pop() ?? "end").split(" ");
    if (word === "end" || word === "else") return [(dot) => steps.reduce((html, step) => html + step(dot), ""), word];
    if (word !== "/*") steps.push(compileAction(word, rest, parts));
  }
}

/**
 * @param {string} word
 * @param {string[]} operands
 * @param {string[]} parts
 * @returns {Filler}
 */
function compileAction(word, operands, parts) {
  const isField = word.startsWith(".");
  const read = field(isField ? word : operands[word === "template" ? 1 : 0] ?? ".");
  const name = operands[0]?.slice(1, -1);
  if (isField) return (dot) => escapeHTML(read(dot));
  if (word === "template") return (dot) => /** @type {Filler} */ (fillers.get(name))(read(dot));
  const [body, ending] = compileUntil(parts);
  const [otherwise] = ending === "else" ? compileUntil(parts) : [() => ""];
  if (word === "define") fillers.set(name, body);
  /** @type {Record<string, (dot: any, value: any) => string>} */
  const whenSet = {
    define: () => "",
    if: (dot) => body(dot),
    with: (_, value) => body(value),
    range: (_, items) => items.map(body).join(""),
  };
  const act = whenSet[word];
  if (!act) throw new Error(`shared.html cannot use ${word}`);
  return (dot) => (isSet(read(dot)) ? act(dot, read(dot)) : otherwise(dot));
}

/**
 * Replaces an element's content with a template's. Every value is escaped, so users' text stays text.
 * @param {Element} target
 * @param {string} name
 * @param {unknown} data
 */
function fill(target, name, data) {
  if (fillers.size === 0) compileUntil(sharedTemplates.split(/\{\{(.*?)\}\}/).reverse());
  target.innerHTML = /** @type {Filler} */ (fillers.get(name))(data);
}

/** @type {Map<string, Promise<any>>} */
const loaded = new Map();

/**
 * Loads one of the site's data files. Each is a script, which works from disk where fetch does not.
 * @param {string} path
 * @returns {Promise<any>}
 */
function loadData(path) {
  const load = () =>
    new Promise((resolve, reject) => {
      const script = Object.assign(document.createElement("script"), { src: path });
      // A script's load event follows its run at once, so no other has set the variable since.
      script.onload = () => resolve(window.benchpubData);
      script.onerror = () => {
        loaded.delete(path);
        reject(new Error(`${path} could not be loaded`));
      };
      document.head.append(script);
    });
  const data = loaded.get(path) ?? load();
  loaded.set(path, data);
  return data;
}
