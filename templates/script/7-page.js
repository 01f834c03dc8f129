// Connects the page's controls to its tables and charts.

/** A view with more than manyCharts in sight shows only its firstCharts, until the reader asks. */
const [manyCharts, firstCharts] = [6, 4];

/** @param {HTMLElement} toggle follows the charts of its view */
function fold(toggle) {
  const siblings = all(":scope > *", toggle.parentElement ?? undefined);
  const end = siblings.indexOf(toggle);
  const figures = siblings.slice(end - Number(toggle.dataset.figuresBefore), end).filter((figure) => !figure.hidden);
  toggle.hidden = figures.length <= manyCharts;
  all("span", toggle)[0].textContent = `all ${figures.length}`;
  if (!toggle.hidden && !toggle.querySelector(":checked")) for (const figure of figures.slice(firstCharts)) figure.hidden = true;
}

/** Makes the headline that of the ranking in view: among all, or else between the best two that are not hidden. */
function followRanking() {
  const [headline] = all("[data-follows] h1");
  const [board] = all("[data-headlines]:not([hidden])");
  if (!headline) return;
  const rows = board ? all("tbody tr", board) : [];
  const shown = rows.filter((row) => !row.hidden);
  const headlines = JSON.parse(board?.dataset.headlines ?? "{}");
  const [first, second] = shown.map((row) => row.dataset.target);
  const [name] = shown.map((row) => all("th", row)[0].textContent);
  const duel = headlines[`${first}\n${second}`] ?? headlines[`${second}\n${first}`];
  if (!board) headline.textContent = "Nothing is ranked in this view";
  else if (shown.length === rows.length) headline.textContent = headlines[""];
  else if (shown.length === 1) headline.textContent = `${name} alone`;
  else headline.textContent = duel ?? `${shown.length} of ${rows.length} in view`;
}

/** Heads the view of one case with its name and what it does. */
function showCase() {
  const [panel] = all("#case");
  if (!panel) return;
  const [name] = chosen("case");
  panel.hidden = !name;
  document.body.classList.toggle("one-case", Boolean(name));
  all("h2", panel)[0].textContent = name;
  const notes = all("[data-case]").filter((note) => note.dataset.case === name);
  all(".stack", panel)[0].replaceChildren(...notes.map((note) => all(".prose", note)[0].cloneNode(true)));
}

function update() {
  const inView = viewFilter("target", "tab", "toggle");
  for (const item of all(":is(figure, [data-target], [data-tab], [data-toggle]):not([data-rows] *)")) item.hidden = !inView(item);
  if (chosen("q")[0] || chosen("case")[0]) for (const figure of all("[data-group] figure")) figure.hidden ||= !hasMatch(figure);
  for (const toggle of all(".unfold")) fold(toggle);
  for (const group of all("[data-group]")) group.hidden = !group.querySelector(":is(figure, .board, .grid):not([hidden])");
  for (const preset of all("[data-preset]")) {
    preset.ariaPressed = String(JSON.stringify(JSON.parse(preset.dataset.preset ?? "")) === JSON.stringify(chosen("target")));
  }
  for (const range of all("[data-days]")) {
    range.ariaPressed = String(!chosen("to")[0] && chosen("from")[0] === startOfLast(range.dataset.days ?? ""));
  }
  followRanking();
  showCase();
  updateTables();
  updateCharts();
  void updateViewed();
}

/** @param {"push" | "replace"} how as for writeAddress */
function changed(how) {
  writeAddress(how);
  update();
}

/** Connects what the page holds now, also after a script has filled a part of it. */
function connect() {
  readAddress();
  update();
  markTerms();
  watchCharts();
}

/**
 * @param {string} selector
 * @param {(clicked: HTMLElement) => void} action
 */
function onClick(selector, action) {
  document.addEventListener("click", (event) => {
    const clicked = /** @type {Element} */ (event.target).closest(selector);
    if (!clicked || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    action(/** @type {HTMLElement} */ (clicked));
  });
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  try {
    localStorage.setItem("benchpub-theme", root.dataset.theme);
  } catch {
    // Where storage is blocked, the choice lasts for this page.
  }
}

function preparePrint() {
  /** @type {HTMLDetailsElement[]} */
  const folds = all("details.fold:not(.values)");
  for (const details of folds) details.open = true;
  paperWidth = 660;
  updateCharts();
}

/** @param {HTMLInputElement} control */
function onInput(control) {
  // With no target left there would be nothing to look at.
  if (control.name === "target" && chosen("target").length === 0) control.checked = true;
  for (const twin of controls) if (twin !== control && twin.name === control.name && !isSwitch(twin)) twin.value = control.value;
  rowLimit = firstRows;
  const top = control.getBoundingClientRect().top;
  changed("replace");
  // What goes from above a control must not take the reader away from it.
  scrollBy(0, control.getBoundingClientRect().top - top);
}

document.addEventListener("input", ({ target }) => controls.filter((control) => control === target).forEach(onInput));
document.addEventListener("submit", (event) => {
  event.preventDefault();
  void updateViewed(true);
});
addEventListener("popstate", connect);
addEventListener("beforeprint", preparePrint);
addEventListener("afterprint", () => {
  paperWidth = 0;
  updateCharts();
});
new ResizeObserver(() => requestAnimationFrame(updateCharts)).observe(document.body);
onClick("[data-format]", download);
onClick(".theme", switchTheme);
onClick("[data-preset]", (preset) => {
  choose("target", JSON.parse(preset.dataset.preset ?? ""));
  changed("replace");
});
onClick("[data-days]", (range) => {
  choose("from", [startOfLast(range.dataset.days ?? "")]);
  choose("to", [""]);
  changed("push");
});
onClick("a[href^='?case=']", (link) => {
  choose("case", [new URLSearchParams(link.getAttribute("href") ?? "").get("case") ?? ""]);
  changed("push");
  all("#case:not([hidden])")[0]?.scrollIntoView();
});
onClick("th[data-sort]", (heading) => {
  cycleSort(heading.dataset.sort ?? "");
  changed("replace");
});
onClick(".more-rows button", () => {
  rowLimit *= 4;
  updateTables();
});
// On a phone the navigation scrolls sideways.
for (const link of all("nav [aria-current]")) link.parentElement?.scrollTo(link.offsetLeft + link.offsetWidth + 60 - innerWidth, 0);
connect();
for (const plot of all(".trend .plot")) void startTrend(plot);
