// Completes each chart's option with what JSON cannot hold, and draws it when it is scrolled to.

/**
 * @param {Element} figure
 * @returns {Spec}
 */
const specOf = (figure) => JSON.parse(figure.getAttribute("data-spec") ?? figure.querySelector("script")?.textContent ?? "");

/**
 * The test of whether a part of a figure, with its caption, has what is searched for.
 * @param {Element} figure
 */
function searchIn(figure) {
  const found = searchFilter();
  const caption = all("figcaption > *", figure).map((part) => part.textContent);
  return (/** @type {string[]} */ ...texts) => !figure.closest("[data-searched]") || found(() => [...caption, ...texts].join(" "));
}

/** @param {string | undefined} name */
const isChosenCase = (name) => !chosen("case")[0] || name === chosen("case")[0];

/** @param {Element} figure */
function hasMatch(figure) {
  const spec = specOf(figure);
  if (spec.rows) return visibleRows(figure, spec).length > 0;
  return isChosenCase(spec.case) && searchIn(figure)(figure.querySelector(".legend")?.textContent ?? "");
}

/**
 * The rows of the chosen targets that the search finds, and the headings that still have any.
 * @param {Element} figure
 * @param {Spec} spec
 */
function visibleRows(figure, { rows = [], option, case: usualCase }) {
  const [shows, found, labels] = [filterBy("target"), searchIn(figure), option.yAxis[0].data];
  let heading = "";
  const kept = [...rows.keys()].filter((index) => {
    const row = rows[index];
    if (row.heading) heading = labels[index];
    return row.heading || (shows(row.target) && isChosenCase(row.case ?? usualCase) && found(heading, labels[index]));
  });
  return kept.filter((index, i) => !rows[index].heading || (i + 1 < kept.length && !rows[kept[i + 1]].heading));
}

/**
 * Puts the ticks of a swept parameter at the values that were measured.
 * @param {Option} axis
 * @param {number[]} positions
 */
function fitAcross(axis, positions) {
  const values = [...new Set(positions)].sort((a, b) => a - b);
  const [first, last] = [values[0], values[values.length - 1]];
  axis.splitLine.show = false;
  axis.axisLine = { onZero: false, lineStyle: { color: "var(--rule-strong)" } };
  if (axis.type === "category" || axis.name?.endsWith("is better") || values.length < 2) return;
  const margin = axis.type === "log" ? (last / first) ** 0.03 : (last - first) * 0.03;
  if (values.length > 12) {
    Object.assign(axis, { min: first, max: last });
    axis.axisLabel.showMaxLabel = false;
    return;
  }
  Object.assign(axis, axis.type === "log" ? { min: first / margin, max: last * margin } : { min: first - margin, max: last + margin });
  axis.axisLabel.customValues = values;
}

/**
 * @param {Spec} spec
 * @param {number} width
 */
function layOutLines(spec, width) {
  const { option, targets = [] } = spec;
  const shows = filterBy("target");
  option.series = option.series.filter((/** @type {Option} */ _, /** @type {number} */ i) => shows(targets[i]));
  const lines = option.series.filter((/** @type {Option} */ series) => series.id !== "guides");
  /** @type {number[][]} */
  const points = lines.flatMap((/** @type {Option} */ series) => (series.data ?? []).map((/** @type {Option} */ point) => point.value));
  const [[x], [y]] = [option.xAxis, option.yAxis];
  /** @param {number | string} value */
  const across = (value) => (spec.x ? spell(Number(value), spec.x) : typeof value === "number" ? x.data[value] : value);
  fitAcross(styleAxis(x, across), points.map((point) => point[0]));
  capShare(x, spec.x, points.map((point) => point[0]));
  valueAxis(spec, y, [...points.map((point) => point[1]), ...guideLevels(option, 1)], width > 900 ? 10 : 7);
  for (const series of lines) {
    if (y.type === "log") series.data = series.data?.filter((/** @type {Option} */ point) => point.value[1] > 0);
    if (series.lineStyle?.type) series.lineStyle.type = series.lineStyle.type.split(" ").map(Number);
    if (series.label) {
      Object.assign(series.label, chartFont, { color: "var(--ink)" });
      Object.assign(series, { silent: true, z: 4, labelLayout: { hideOverlap: true } });
    }
    series.clip = false;
  }
  const labelWidth = widest(points.slice(0, 50).map(([position]) => String(across(position))));
  x.splitNumber = Math.max(2, Math.min(5, Math.floor((width - 80) / (labelWidth + 50))));
  option.grid = { left: 4, right: Math.max(16, labelWidth / 2 + 2), top: 24, bottom: 26, containLabel: true };
  /** @param {Option} item */
  const describe = ({ seriesName, data }) => [seriesName, data.name, `${spell(data.value[1], spec.value)} at ${across(data.value[0])}`];
  option.tooltip = {
    trigger: lines.some((/** @type {Option} */ series) => series.showSymbol === false) ? "axis" : "item",
    formatter: (/** @type {Option | Option[]} */ items) => tip(...[items].flat().filter((item) => item.data.value).flatMap(describe)),
  };
}

/** @type {Map<HTMLElement, {chart: Chart, state: string}>} */
const drawn = new Map();
/** @type {Set<HTMLElement>} */
const nearby = new Set();

/**
 * Widens a drawn chart's margins where a label crosses its edge. ECharts reckons only with the ticks that it chose itself.
 * @param {HTMLElement} plot
 * @param {Chart} chart
 * @param {Option} grid
 */
function uncutLabels(plot, chart, grid) {
  const frame = all("svg", plot)[0].getBoundingClientRect();
  const labels = all("svg text", plot).map((text) => text.getBoundingClientRect()).filter(({ width }) => width > 0);
  const left = Math.max(0, ...labels.map((label) => frame.left - label.left));
  const right = Math.max(0, ...labels.map((label) => label.right - frame.right));
  if (left + right > 0.5) chart.setOption({ grid: { left: grid.left + left + 2, right: grid.right + right + 2 } }, false);
}

/**
 * Returns a plot's option and height.
 * @param {HTMLElement} plot
 * @param {number} width
 * @returns {[Option | undefined, number]}
 */
function layOut(plot, width) {
  const figure = /** @type {HTMLElement} */ (plot.parentElement);
  const given = specOf(figure);
  const [spec, trend] = [given.changes ? changeRows(given.changes) : given, trends.get(plot)];
  if (spec.rows) return [spec.option, layOutRows({ ...spec, rows: spec.rows }, visibleRows(figure, spec), width)];
  const height = figure.classList.contains("tall") ? Math.max(320, Math.min(520, width * 0.6)) : 280;
  if (trend) return [layOutTrend(trend, spec, width), height];
  layOutLines(spec, width);
  return [spec.option, height];
}

/**
 * Draws a plot unless it already shows the current view at that width.
 * @param {HTMLElement} plot
 * @param {number} width
 */
function draw(plot, width) {
  const state = JSON.stringify([width, ...["target", "axis", "q", "case", "from", "to", "x"].map(chosen)]);
  const waiting = plot.matches(".trend *") && !trends.has(plot);
  if (plot.clientWidth === 0 || waiting || drawn.get(plot)?.state === state) return;
  const chart = drawn.get(plot)?.chart ?? echarts.init(plot, null, { renderer: "svg" });
  drawn.set(plot, { chart, state });
  const [option, height] = layOut(plot, width);
  plot.style.height = `${height}px`;
  chart.resize({ width, height });
  if (!option) {
    chart.setOption({}, true);
    return describeTrend(plot);
  }
  // The caption is about the axis of the measurements, so a parameter that doubles along the other does not count.
  const [valuesAxis] = option.yAxis[0].type === "category" ? option.xAxis : option.yAxis;
  plot.parentElement?.classList.toggle("log", valuesAxis.type === "log");
  for (const { markLine } of option.series.filter((/** @type {Option} */ series) => series.markLine)) {
    Object.assign(markLine, { silent: true, lineStyle: { color: "var(--muted)", type: [4, 3] }, precision: -1, label: { show: false } });
    for (const mark of markLine.data) if (mark.label) Object.assign(mark.label, chartFont, { show: true });
  }
  const colors = { backgroundColor: "var(--card)", borderColor: "var(--rule-strong)", textStyle: { color: "var(--ink)" } };
  Object.assign(option.tooltip, colors, { confine: true });
  chart.setOption({ ...option, animation: false }, true);
  uncutLabels(plot, chart, option.grid);
  plot.querySelector("svg")?.setAttribute("viewBox", `0 0 ${width} ${height}`); // lets it fit a printed page
  describeTrend(plot);
}

/** While a page is printed, this is about the width of its paper in pixels, so that charts' text keeps its size. */
let paperWidth = 0;

function updateCharts() {
  for (const plot of paperWidth ? all(".plot") : nearby) draw(plot, paperWidth || plot.clientWidth);
}

const scrolled = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) nearby[isIntersecting ? "add" : "delete"](/** @type {HTMLElement} */ (target));
    updateCharts();
  },
  { rootMargin: "300px" },
);

function watchCharts() {
  for (const plot of all(".plot")) scrolled.observe(plot);
}
