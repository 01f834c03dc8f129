// Search, filters, sorting and paging for tables that were rendered whole.

/** How many rows show before the reader asks for more. Laying out ten thousand would take seconds. */
const firstRows = 200;
let rowLimit = firstRows;

/** @type {WeakMap<Element, string>} */
const rowTexts = new WeakMap();

/** @param {Element} row */
function textOf(row) {
  const text = rowTexts.get(row) ?? [...row.children].map((cell) => cell.textContent).join(" ");
  rowTexts.set(row, text);
  return text;
}

/**
 * @param {string[]} names
 * @returns {(item: HTMLElement) => boolean} whether an element's data attributes pass the controls of those names
 */
function viewFilter(...names) {
  const filters = names.map((name) => ({ attribute: `data-${name}`, passes: filterBy(name) }));
  return (item) => filters.every(({ attribute, passes }) => passes(item.getAttribute(attribute) ?? undefined));
}

/**
 * The rows that the controls ask for. A search looks among all rows, and under other tabs if this one has no match.
 * @param {HTMLTableRowElement[]} rows
 */
function wantedRows(rows) {
  const [name, found] = [chosen("case")[0], searchFilter()];
  const narrowed = Boolean(name || chosen("q")[0]?.trim());
  const withContext = narrowed || filterBy("context")("1");
  const matches = rows
    .filter(viewFilter("verdict"))
    .filter((row) => (withContext || !row.classList.contains("context")) && (!name || row.cells[0].firstChild?.textContent === name))
    .filter((row) => found(() => textOf(row)));
  const inView = matches.filter(viewFilter("tab", "toggle"));
  const elsewhere = narrowed && inView.length === 0;
  return { wanted: elsewhere ? matches : inView, elsewhere };
}

/** @param {HTMLTableElement} table */
function filterTable(table) {
  const rows = [...table.tBodies[0].rows];
  const { wanted, elsewhere } = wantedRows(rows);
  const shown = new Set(wanted);
  for (const row of rows) if (row.hidden === shown.has(row)) row.hidden = !row.hidden;
  wanted.forEach((row, i) => row.classList.toggle("extra", i >= rowLimit));
  const notes = [];
  if (wanted.length === 0) notes.push("No row matches.");
  else if (elsewhere) notes.push("None in the chosen view, so these are from the others.");
  if (wanted.length > rowLimit) notes.push(`${rowLimit} of ${wanted.length} rows`);
  for (const status of all(".more-rows span")) status.textContent = notes.join(" ");
  for (const button of all(".more-rows button")) button.hidden = wanted.length <= rowLimit;
}

/** @type {WeakMap<Element, {order: string, rows: HTMLTableRowElement[]}>} */
const sortings = new WeakMap();

/**
 * Sorts by the control "sort": a column's name, after a minus to descend. Without one, rows are as rendered.
 * @param {HTMLTableElement} table
 */
function sortTable(table) {
  const body = table.tBodies[0];
  const order = chosen("sort")[0] ?? "";
  const { order: current, rows } = sortings.get(body) ?? { order: "", rows: [...body.rows] };
  if (order === current) return;
  sortings.set(body, { order, rows });
  const sign = order.startsWith("-") ? -1 : 1;
  const headings = all("thead th", table);
  const column = headings.findIndex((heading) => heading.dataset.sort === order.replace(/^-/, ""));
  for (const heading of headings) heading.ariaSort = heading !== headings[column] ? null : sign > 0 ? "ascending" : "descending";
  const collator = new Intl.Collator("en", { numeric: true });
  const keyed = rows.map((row) => {
    const cell = row.cells[column];
    return { row, text: cell?.textContent ?? "", number: parseFloat(cell?.dataset.n ?? "") };
  });
  keyed.sort((a, b) => {
    if (isNaN(a.number) !== isNaN(b.number)) return isNaN(a.number) ? 1 : -1;
    return sign * (isNaN(a.number) ? collator.compare(a.text, b.text) : a.number - b.number);
  });
  body.replaceChildren();
  for (const { row } of keyed) body.append(row);
}

/**
 * A heading's first click sorts up, the second down, and the third restores the page's order.
 * @param {string} name
 */
function cycleSort(name) {
  const order = chosen("sort")[0];
  choose("sort", [order === name ? `-${name}` : order === `-${name}` ? "" : name]);
}

const columnStyle = document.head.appendChild(document.createElement("style"));

function updateTables() {
  /** @type {HTMLTableElement[]} */
  const tables = all("table[data-rows]");
  for (const table of tables) {
    sortTable(table);
    filterTable(table);
  }
  const shows = filterBy("target");
  /** @type {HTMLTableCellElement[]} */
  const columns = all("th[data-column]");
  columnStyle.textContent = columns
    .filter((heading) => !shows(heading.dataset.column))
    .map((heading) => `.results tr > :nth-child(${heading.cellIndex + 1}) { display: none }`)
    .join("\n");
}
