// The scripts of this folder are joined into one, and share its scope.

// The view lives in the page's form controls, and the address mirrors them, so a link shows the same thing.

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {T[]}
 */
const all = (selector, within = document) => /** @type {T[]} */ ([...within.querySelectorAll(selector)]);

/** @type {HTMLInputElement[]} */
let controls = [];
/** @type {Map<string, string[]>} the values of each control as it was rendered */
const defaults = new Map();

/** @param {HTMLInputElement} control */
const isSwitch = (control) => control.type === "checkbox" || control.type === "radio";

/**
 * The values of the controls of one name.
 * @param {string} name
 */
function chosen(name) {
  const set = controls.filter((control) => control.name === name && (!isSwitch(control) || control.checked));
  return [...new Set(set.map((control) => control.value))];
}

/**
 * Searching ignores letter case, and whether a name is spelt with underscores or spaces.
 * @param {string} text
 */
const searchable = (text) => text.toLowerCase().replaceAll("_", " ");

/** @returns {(text: () => string) => boolean} whether a text has every word searched for. It is only read if there are any. */
function searchFilter() {
  const words = (chosen("q")[0] ?? "").split(/\s+/).filter(Boolean).map(searchable);
  return (text) => words.every((word) => searchable(text()).includes(word));
}

/**
 * Whether the view lets a value through. It does when the page has no such control.
 * @param {string} name
 * @returns {(value: string | undefined) => boolean}
 */
function filterBy(name) {
  const values = new Set(chosen(name));
  return (value) => value === undefined || !defaults.has(name) || values.has(value);
}

/**
 * @param {string} name
 * @param {string[]} values
 */
function choose(name, values) {
  const group = controls.filter((control) => control.name === name);
  const fits = values.join("") === "" || group.some((control) => values.includes(control.value));
  for (const control of group) {
    if (!isSwitch(control)) control.value = values[0];
    else if (fits) control.checked = values.includes(control.value);
  }
}

/** Takes note of the page's controls, also of those that a script has just added, and sets them as the address says. */
function readAddress() {
  const known = new Set(controls);
  controls = all("main input[name]");
  const names = new Set(controls.map((control) => control.name));
  for (const name of defaults.keys()) if (!names.has(name)) defaults.delete(name);
  for (const { name } of controls.filter((control) => !known.has(control))) defaults.set(name, chosen(name));
  const query = new URLSearchParams(location.search);
  for (const [name, values] of defaults) choose(name, query.has(name) ? query.getAll(name) : values);
}

/** @param {"push" | "replace"} how whether Back should undo this change alone */
function writeAddress(how) {
  const address = new URL(location.href);
  for (const [name, rendered] of defaults) {
    const values = chosen(name);
    address.searchParams.delete(name);
    if (JSON.stringify(values) === JSON.stringify(rendered)) continue;
    for (const value of values.length > 0 ? values : [""]) address.searchParams.append(name, value);
  }
  if (how === "push") address.hash = "";
  history[`${how}State`](null, "", address);
}

/**
 * Makes an element. Its children are nodes or text, never markup.
 * @param {string} tag
 * @param {string} className
 * @param {(string | Node)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * Spells a value to three digits, in the largest scale of its ladder that it fills.
 * @param {number} value
 * @param {Ladder} ladder
 */
function spell(value, ladder) {
  if (value === 0) return "0";
  const fitting = ladder.findLast(([size]) => Math.abs(value) >= size * 0.9995);
  const [size, suffix] = fitting ?? ladder[0];
  const scaled = value / size;
  return (Math.abs(scaled) >= 1000 ? Math.round(scaled) : Number(scaled.toPrecision(3))) + suffix;
}
