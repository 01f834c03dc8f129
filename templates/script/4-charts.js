// Completes each chart's option with what JSON cannot hold, and draws it when it is scrolled to.

const chartFont = { fontSize: 12, fontFamily: getComputedStyle(document.body).fontFamily };
const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
ruler.font = `12px ${chartFont.fontFamily}`;

/** @param {string[]} texts */
const widest = (texts) => Math.ceil(Math.max(0, ...texts.map((text) => ruler.measureText(text).width)));

/**
 * Cuts from the middle, since names tend to differ at their ends.
 * @param {string} text
 * @param {number} width
 */
function shorten(text, width) {
  const full = widest([text]);
  if (full <= width) return text;
  const letters = [...text];
  const kept = Math.max(2, Math.floor((letters.length * width) / full) - 2);
  return `${letters.slice(0, Math.floor(kept / 3)).join("")}…${letters.slice(-Math.ceil((kept * 2) / 3)).join("")}`;
}

/** @param {string[]} lines */
const tip = (...lines) => element("div", "tip", ...lines.filter(Boolean).map((line) => element("div", "", line)));

/**
 * @param {Option} axis
 * @param {(value: any) => string} formatter
 * @returns {Option}
 */
function styleAxis(axis, formatter) {
  return Object.assign(axis, {
    axisLine: { show: false },
    axisTick: { show: false },
    axisLabel: { ...chartFont, color: "var(--muted)", hideOverlap: true, formatter },
    splitLine: { lineStyle: { color: "var(--rule)" } },
    nameTextStyle: { ...chartFont, color: "var(--muted)" },
    nameLocation: "middle",
    nameGap: 28,
  });
}

/**
 * Ends an axis of shares at 100%, where rounding would take it further.
 * @param {Option} axis
 * @param {Ladder | undefined} ladder
 * @param {number[]} values
 */
function capShare(axis, ladder, values) {
  if (ladder?.[0][1] !== "%" || !values.some((value) => value > 80) || !values.every((value) => value >= 0 && value <= 100)) return;
  Object.assign(axis, axis.scale ? { max: 100 } : { max: 100, interval: 25 });
}

/**
 * Styles the axis of the measurements, and makes it logarithmic if the view or the reader says so.
 * @param {Spec} spec
 * @param {Option} axis
 * @param {number[]} values
 * @param {number} [room] the most ticks that a logarithmic axis has room for
 */
function valueAxis(spec, axis, values, room = 7) {
  styleAxis(axis, (value) => spell(value, spec.value));
  const scale = chosen("axis")[0];
  const positive = values.filter((value) => value > 0);
  if (spec.linear || positive.length === 0 || scale === "linear" || (scale !== "log" && !spec.log)) {
    capShare(axis, spec.value, values);
    return;
  }
  const least = positive.reduce((low, value) => Math.min(low, value)) * (spec.rows ? 0.8 : 1);
  const { min, max, ticks } = logScale(least, positive.reduce((high, value) => Math.max(high, value)), room);
  Object.assign(axis, { type: "log", min, max, startValue: min });
  axis.axisLabel.customValues = axis.axisTick.customValues = ticks;
}

/**
 * Ends a logarithmic axis at 1, 2 or 5 times a power of ten, since whole powers can leave most of it empty.
 * @param {number} least
 * @param {number} most
 * @param {number} room
 */
function logScale(least, most, room) {
  const first = Math.floor(Math.log10(least)) - 1;
  const powers = Array.from({ length: Math.ceil(Math.log10(most)) - first + 2 }, (_, i) => first + i);
  const steps = powers.flatMap((power) => [1, 2, 5].map((factor) => Number(`${factor}e${power}`)));
  const from = steps.findLastIndex((step) => step <= least);
  const to = steps.findIndex((step, i) => i > from && step >= most);
  const every = to - from < room ? 1 : 3 * Math.ceil((to - from) / 3 / room);
  const ticks = steps.filter((_, i) => i >= from && i <= to && i % every === 0);
  return { min: steps[from], max: steps[to], ticks: ticks.length > 1 ? ticks : [steps[from], steps[to]] };
}

/**
 * @param {number[]} from
 * @param {number[]} to
 * @param {string} stroke
 * @param {number} lineWidth
 */
const segment = ([x1, y1], [x2, y2], stroke, lineWidth) => ({ type: "line", shape: { x1, y1, x2, y2 }, style: { stroke, lineWidth } });

/**
 * @param {number[]} from
 * @param {number[]} to
 * @param {string} fill
 * @param {number} opacity
 */
const box = ([x, y], [right, bottom], fill, opacity) => ({
  type: "rect",
  shape: { x, y, width: right - x, height: bottom - y },
  style: { fill, opacity },
});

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
 * @param {Option} option
 * @param {number} dimension that of the measurements: 0 for x, 1 for y
 * @returns {number[]}
 */
const guideLevels = (option, dimension) =>
  option.series.find((/** @type {Option} */ series) => series.id === "guides")?.data.map((/** @type {number[]} */ point) => point[dimension]) ?? [];

/**
 * The place of a change, in percent, on the ratio axis. It is about linear up to 10%, and beyond that the logarithm
 * of a logarithm, so that +30% still shows beside 1,000×. Halving and doubling are equally far from zero.
 * @param {number} pct
 */
const ratioPlace = (pct) => Math.asinh(Math.log1p(Math.max(pct, -99.9999) / 100) / 0.1);

/** The ticks of the ratio axis, spelt as changes are, from zero outwards on each side. */
const ratioTicks = [
  [[5, "+5%"], [10, "+10%"], [25, "+25%"], [50, "+50%"], [100, "+100%"], [300, "+300%"], [900, "10×"], [9900, "100×"], [99900, "1000×"]],
  [[-5, "-5%"], [-10, "-10%"], [-25, "-25%"], [-50, "-50%"], [-75, "-75%"], [-90, "-90%"], [-99, "-99%"], [-99.9, "-99.9%"]],
].map((side) => side.map(([pct, text]) => ({ place: ratioPlace(Number(pct)), text })));

/**
 * Turns a plot of changes into rows for layOutRows.
 * @param {Change[]} changes
 * @returns {Spec & {rows: Row[]}}
 */
function changeRows(changes) {
  const names = { type: "category", inverse: true };
  return {
    value: [],
    rows: changes.map(({ tone, low, high, budget }) => ({
      color: `var(--${tone === "calm" ? "muted" : tone})`,
      marks: [low, high, budget].map((pct) => (pct === null ? null : ratioPlace(pct))),
    })),
    option: {
      xAxis: [{ type: "value" }],
      yAxis: [{ ...names, data: changes.map(({ label }) => label) }, { ...names, data: changes.map(({ text }) => text), position: "right" }],
      series: [{ type: "scatter", id: "changes", data: changes.map(({ delta }) => ratioPlace(delta)) }],
    },
  };
}

/**
 * @param {Option} axis
 * @param {number[]} places all that it must cover
 * @param {number} width
 */
function ratioAxis(axis, places, width) {
  const [least, most] = [Math.min(-0.5, ...places), Math.max(0.5, ...places)];
  const [min, max] = [least - (most - least) * 0.03, most + (most - least) * 0.03];
  const ticks = new Map([[0, "0"]]);
  for (const side of ratioTicks) {
    let last = 0;
    for (const { place, text } of side) {
      if (place < min || place > max || (Math.abs(place - last) / (max - min)) * width < 48) continue;
      ticks.set(place, String(text));
      last = place;
    }
  }
  Object.assign(styleAxis(axis, (place) => ticks.get(place) ?? ""), { min, max });
  axis.axisLabel.customValues = axis.axisTick.customValues = [...ticks.keys()].sort((a, b) => a - b);
}

/**
 * Lays out bars, or changes with their intervals, and returns the chart's height.
 * @param {Spec & {rows: Row[]}} spec
 * @param {number[]} kept the rows to show
 * @param {number} width
 */
function layOutRows(spec, kept, width) {
  const { option } = spec;
  /** @type {<T>(items: T[]) => T[]} */
  const keep = (items) => kept.map((index) => items[index]);
  const [names, values] = option.yAxis;
  const [rows, labels, texts] = [keep(spec.rows), keep(names.data), keep(values.data)];
  const labelWidth = widest(labels.filter((_, i) => !rows[i].heading));
  // Where names would crowd the bars out, each goes above its own.
  const above = width < 560 && labelWidth > width * 0.4;
  // In steps, so that wide charts line up one above another.
  const roomy = width > 700 ? Math.ceil(labelWidth / 120) * 120 : labelWidth;
  const left = above ? 14 : Math.max(24, Math.min(roomy, width * 0.4) + 12);
  const step = above ? 38 : 24;
  const isChanges = option.series[0].id === "changes";
  const plotted = option.series.filter((/** @type {Option} */ series) => series.id !== "guides");
  const numbers = plotted.flatMap((/** @type {Option} */ series) => keep(series.data));

  Object.assign(styleAxis(names, (label) => label).axisLabel, { show: !above });
  styleAxis(values, (text) => text);
  for (const axis of [names, values]) Object.assign(axis.axisLabel, { interval: 0, hideOverlap: false, color: "var(--ink)" });
  names.data = labels.map((label, i) => (rows[i].heading ? "" : shorten(label, left - 10)));
  // On a phone a change keeps its verdict's sign, and gives up the word.
  values.data = above && isChanges ? texts.map((text) => text.replace(/( {2}\S) .*/, "$1")) : texts;
  values.axisPointer = { show: false };
  const [x] = option.xAxis;
  const shows = filterBy("target");
  // With targets switched off, the axis closes in on those that are left.
  const reach = spec.rows.every(({ target }) => shows(target)) ? (spec.reach ?? []) : [];
  const right = widest(values.data) + 12;
  const covered = [...numbers, ...rows.flatMap((row) => row.marks ?? []), ...guideLevels(option, 0), ...reach];
  if (isChanges) ratioAxis(x, [...covered, ...rows.map(({ marks }) => -(marks?.[2] ?? 0))], width - left - right);
  else valueAxis(spec, x, covered, Math.max(2, Math.min(8, (width - left - right) / 50)));
  x.splitNumber = Math.max(2, Math.min(6, Math.floor((width - left - right) / Math.max(100, widest(texts) + 40))));
  const floor = x.type === "log" ? x.min : -Infinity;

  for (const series of plotted) {
    series.data = keep(series.data).map((value, i) => ({
      value: [value !== null && value >= floor ? value : "-", i],
      itemStyle: { color: rows[i].color, borderRadius: series.stack ? 0 : 2 },
    }));
    Object.assign(series, { barWidth: above ? 11 : 14, symbolSize: 9, emphasis: { disabled: true }, z: 3 });
    if (isChanges) series.itemStyle = { opacity: 1 };
  }
  for (const series of option.series) if (series.id === "guides") for (const point of series.data) point[1] = 0;
  option.series.push({ type: "scatter", symbol: "none", tooltip: { show: false }, data: reach.map((value) => [value, 0]) });
  option.series.push({
    type: "custom",
    silent: true,
    z: isChanges ? 2 : 4,
    encode: { x: [1, 2, 3, 4], y: 0 },
    data: rows.map(({ marks: [low, high, level] = [] }, i) =>
      [i, low, high, level, isChanges && level ? -level : level].map((value, at) => (at === 0 || (value ?? -Infinity) > floor ? value : "-")),
    ),
    /** @type {RenderItem} */
    renderItem: ({ dataIndex: i }, api) => {
      const { heading, color = "", marks: [low, high, level] = [] } = rows[i];
      /** @type {(value: number, down: number) => number[]} */
      const at = (value, down) => api.coord([Math.max(value, floor), i]).map((pixel, axis) => pixel + axis * down);
      const children = [];
      if (heading || above) {
        const style = { ...chartFont, text: shorten(labels[i], width - (heading ? 24 : left + 4)), fill: "var(--ink)", verticalAlign: "middle", fontWeight: heading ? 600 : 400 };
        children.push({ type: "text", x: heading ? 0 : left, y: at(1, heading ? 3 : -15)[1], style });
      }
      if (isChanges && level) {
        children.push(box(at(-level, -step / 2), at(level, step / 2), "var(--muted)", 0.13), segment(at(0, -step / 2), at(0, step / 2), "var(--muted)", 1));
      } else if (level !== undefined && level !== null) children.push(segment(at(level, -10), at(level, 10), "var(--ink)", 2));
      if (typeof low === "number" && typeof high === "number" && high > low) {
        children.push(segment(at(low, 0), at(high, 0), isChanges ? color : "var(--ink)", isChanges ? 2.5 : 1));
      }
      return { type: "group", children };
    },
  });
  option.grid = { left, right, top: above ? 8 : 2, bottom: 24 };
  option.tooltip = {
    trigger: "axis",
    axisPointer: { type: "shadow", axis: "y" },
    formatter: (/** @type {Option[]} */ items) => {
      const i = items.find((item) => item.seriesId !== "guides")?.dataIndex ?? 0;
      const [low, high] = rows[i].marks ?? [];
      const parts = items.filter((item) => item.seriesType === "bar" && plotted.length > 1 && item.value[0] !== "-");
      const hasRange = !isChanges && typeof low === "number" && typeof high === "number" && high > low;
      const range = hasRange ? `${spell(low, spec.value)} to ${spell(high, spec.value)}` : "";
      return tip(labels[i], texts[i], ...parts.map((part) => `${part.seriesName}: ${spell(part.value[0], spec.value)}`), range);
    },
  };
  return rows.length * step + 26 + (above ? 6 : 0);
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
  valueAxis(spec, y, [...points.map((point) => point[1]), ...guideLevels(option, 1)]);
  for (const series of lines) {
    if (y.type === "log") series.data = series.data?.filter((/** @type {Option} */ point) => point.value[1] > 0);
    if (series.lineStyle?.type) series.lineStyle.type = series.lineStyle.type.split(" ").map(Number);
    if (series.label) Object.assign(series, { silent: true, z: 4, label: { ...series.label, ...chartFont, color: "var(--ink)" }, labelLayout: { hideOverlap: true } });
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
  plot.parentElement?.classList.toggle("log", [...option.xAxis, ...option.yAxis].some(({ type }) => type === "log"));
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
