// Compares any two runs or releases. Verdicts are computed only by benchpub itself,
// so a pair that it has judged links to that page, and any other gets plain differences.

/**
 * Loads a side's figures as a script, which works from disk where fetch does not.
 * @param {string} path
 * @returns {Promise<Figures>}
 */
function loadFigures(path) {
  return new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: path, onerror: reject });
    script.onload = () => resolve(/** @type {Figures} */ (window.benchpubFigures));
    document.head.append(script);
  });
}

/**
 * Pairs the targets that share a label or, where none do, those in the same position.
 * @param {Figures} base
 * @param {Figures} candidate
 */
function pairTargets(base, candidate) {
  const shared = candidate.targets.map((label, i) => [base.targets.indexOf(label), i]).filter(([index]) => index >= 0);
  return shared.length > 0 ? shared : [...candidate.targets.keys()].slice(0, base.targets.length).map((i) => [i, i]);
}

/**
 * @param {number | string | undefined} value
 * @param {Ladder} ladder
 */
function figureCell(value, ladder) {
  const cell = element("td", "n", typeof value === "number" ? spell(value, ladder) : (value ?? "not run"));
  cell.dataset.n = String(value);
  return cell;
}

/**
 * @param {Figures} base
 * @param {Figures} candidate
 */
function differenceRows(base, candidate) {
  /** @type {Map<string, (FigureCell | undefined)[]>} */
  const cells = new Map();
  [base, candidate].forEach((side, i) => {
    for (const cell of side.cells) {
      const key = JSON.stringify(cell.slice(0, 5));
      cells.set(key, Object.assign(cells.get(key) ?? [], { [i]: cell }));
    }
  });
  const pairs = pairTargets(base, candidate);
  const rows = [...cells.values()].flatMap(([before, after]) =>
    pairs.map(([from, to]) => {
      const [, name, params, metric, unit, better] = /** @type {FigureCell} */ (after ?? before);
      const [old, fresh] = [before?.[6][from], after?.[6][to]];
      const change = typeof old === "number" && typeof fresh === "number" ? (fresh === old ? 0 : (100 * (fresh - old)) / Math.abs(old)) : NaN;
      const worse = better === "lower" ? change : better === "higher" ? -change : 0;
      const ladder = candidate.ladders[unit] ?? base.ladders[unit];
      const delta = element("td", "n", isFinite(change) ? `${change > 0 ? "+" : ""}${change.toFixed(1)}%` : "–");
      delta.dataset.n = String(change);
      const subject = element("th", "", `${name} `, element("small", "", pairs.length > 1 ? `${params} ${candidate.targets[to]}` : params));
      const direction = element("small", "", better === "neither" ? "" : ` ${better} is better`);
      const row = element("tr", "", subject, element("td", "", metric, direction), figureCell(old, ladder), figureCell(fresh, ladder), delta);
      return { row, worse: isNaN(change) ? -Infinity : worse, measured: [old, fresh].some((value) => value !== undefined && value !== "not run") };
    }),
  );
  return rows.filter(({ measured }) => measured).sort((a, b) => b.worse - a.worse || 0).map(({ row }) => row);
}

let pickedPair = "";

async function updatePicker() {
  /** @type {HTMLSelectElement[]} */
  const lists = all(".pair select");
  const [base, candidate] = lists.map((list) => list.selectedOptions[0]);
  const pair = `${base?.value} ${candidate?.value}`;
  if (lists.length === 0 || pair === pickedPair) return;
  pickedPair = pair;
  const judged = base && candidate?.dataset.baseline === base.value ? candidate.dataset.judged : undefined;
  /** @type {HTMLAnchorElement[]} */
  const [link] = all("#judged a");
  link.href = judged ?? "";
  // Run pages link here, since a judged page goes when its run is no longer among the latest.
  if (judged && new URLSearchParams(location.search).has("judged")) location.replace(judged);
  const sides = await Promise.all([base, candidate].map((option) => loadFigures(option?.dataset.figures ?? "missing"))).catch(() => undefined);
  if (pair !== pickedPair) return;
  const notes = {
    judged: judged !== undefined,
    unjudged: judged === undefined && sides !== undefined,
    unreadable: sides === undefined,
    machines: sides !== undefined && sides[0].machine !== sides[1].machine,
    datasets: sides !== undefined && sides[0].dataset !== sides[1].dataset,
  };
  for (const [id, shown] of Object.entries(notes)) all(`#${id}`)[0].hidden = !shown;
  const body = document.createElement("tbody");
  for (const row of sides ? differenceRows(sides[0], sides[1]) : []) body.append(row);
  all("table[data-rows] tbody")[0].replaceWith(body);
  for (const heading of all("th[aria-sort]")) heading.ariaSort = null;
  updateTables();
}
