// Draws a series over time, and lets the reader zoom it and choose a run by mouse, touch or keyboard.

const day = 86_400_000;

/** @type {Map<HTMLElement, Trend>} */
const trends = new Map();

/**
 * Loads a series' points. See site/page/series.go for the files.
 * @param {TrendSource} source
 * @returns {Promise<Trend>}
 */
async function loadTrend({ id, shard, root }) {
  const stem = root + shard;
  const [{ runs, repositories }, heads] = await Promise.all([loadData(stem.replace(/[^/]*$/, "runs.js")), loadData(`${stem}.js`)]);
  const { blocks, bands = [], marks = [] } = heads[id];
  /** @type {Point[]} */
  const points = [];
  for (const block of await Promise.all(blocks.map((/** @type {number} */ number) => loadData(`${stem}-${number}.js`)))) {
    const [power, ...steps] = block[id];
    for (let i = 0, run = 0, multiple = 0; i < steps.length; i += 2) {
      run += steps[i];
      multiple += steps[i + 1];
      const [seconds, commit, name, machine, repository] = runs[run];
      // Points follow their commits, whose clocks may be wrong, and the line must not turn back.
      const time = Math.max(seconds * 1000, points.at(-1)?.time ?? -Infinity);
      const address = repositories[repository] && commit ? `${repositories[repository]}/commit/${encodeURIComponent(commit)}` : "";
      const page = `${root}runs/${name}.html`;
      const value = Number(`${multiple}e${power}`);
      points.push({ index: points.length, time, value, machine, page, commit: { Text: commit, URL: address } });
    }
  }
  return { points, bands, marks, shown: points, chosen: points[points.length - 1], place: (point) => point.time };
}

const dateFormat = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", dateStyle: "medium" });
const momentFormat = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", dateStyle: "medium", timeStyle: "short" });

/**
 * The data of the template "point".
 * @param {Point} point
 * @param {Ladder} ladder
 */
function describePoint({ time, value, commit, machine, page }, ladder) {
  return { Value: spell(value, ladder), When: momentFormat.format(time), Commit: commit, Machine: machine, Run: page };
}

/** @param {number} time */
const asInput = (time) => new Date(time).toISOString().slice(0, 16);

/** The period that the controls ask for. Its last minute is included. */
function period() {
  const [from, to] = ["from", "to"].map((name) => Date.parse(`${chosen(name)[0]}Z`));
  return [isNaN(from) ? -Infinity : from, isNaN(to) ? Infinity : to + 59_999];
}

/** @param {string} days counted back from the newest run; empty for all */
function startOfLast(days) {
  const newest = Math.max(0, ...[...trends.values()].map(({ points }) => points[points.length - 1].time));
  return days ? asInput(newest - Number(days) * day) : "";
}

/**
 * Shades each stretch between two changes, as far as it is in view.
 * @param {Trend} trend
 * @param {number} size
 * @param {string} color
 * @param {Option} y
 */
function bandSeries({ points, bands, shown, place }, size, color, y) {
  const [first, last] = [shown[0].index, shown[shown.length - 1].index];
  let start = 0;
  const data = bands.flatMap(([count, levels]) => {
    const [from, to] = [Math.max(start, first), Math.min(start + count - 1, last)];
    start += count;
    return from < to ? [[place(points[from]), place(points[to]), ...levels.map((level) => level / size)]] : [];
  });
  /** @type {RenderItem} */
  const renderItem = ({ dataIndex }, api) => {
    const [from, to, low, high, level] = data[dataIndex];
    /** @type {(x: number, value: number) => number[]} */
    const at = (x, value) => api.coord([x, Math.max(value, y.min ?? -Infinity)]);
    return { type: "group", children: [box(at(from, high), at(to, low), color, 0.15), segment(at(from, level), at(to, level), color, 1)] };
  };
  return { type: "custom", silent: true, clip: true, z: 1, encode: { x: [0, 1], y: [2, 3] }, data, renderItem };
}

/**
 * Marks the changes in view. One too near another keeps only its sign, and the table has its size.
 * @param {Trend} trend
 * @param {number} width
 */
function changeMarks({ points, marks, shown, place }, width) {
  const [first, last] = [shown[0], shown[shown.length - 1]];
  const pixels = (width - 80) / (place(last) - place(first) || 1);
  const inView = marks.filter(([index]) => index > first.index && index <= last.index);
  const places = inView.map(([index]) => place(points[index]));
  const data = inView.map(([, text, tone], i) => {
    const gap = Math.min(places[i] - (places[i - 1] ?? -Infinity), (places[i + 1] ?? Infinity) - places[i]);
    const color = `var(--${tone})`;
    return { xAxis: places[i], lineStyle: { color }, label: { color, formatter: gap * pixels < widest([text]) + 6 ? text[0] : text } };
  });
  return data.length > 0 ? { symbol: ["none", "none"], data } : undefined;
}

/**
 * Labels round times, evenly spaced. ECharts' own time axis can leave a narrow chart with one label.
 * @param {number} from
 * @param {number} to
 * @param {number} most
 * @returns {Map<number, string>}
 */
function timeTicks(from, to, most) {
  /** @type {(time: number, parts: Intl.DateTimeFormatOptions) => string} */
  const spellTime = (time, parts) => new Date(time).toLocaleString("en-GB", { timeZone: "UTC", ...parts });
  const least = (to - from) / most;
  const ticks = new Map();
  const minutes = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720].map((count) => count * 60_000);
  const step = [...minutes, ...[1, 2, 4, 7, 14].map((count) => count * day)].find((length) => length >= least);
  if (step) {
    for (let time = Math.ceil(from / step) * step; time <= to; time += step) {
      ticks.set(time, spellTime(time, time % day === 0 ? { day: "numeric", month: "short" } : { timeStyle: "short" }));
    }
    return ticks;
  }
  const months = [1, 2, 3, 4, 6, 12, 24, 60].find((count) => count * 30.5 * day >= least) ?? 120;
  for (let month = 0; Date.UTC(1970, month) <= to; month += months) {
    const time = Date.UTC(1970, month);
    if (time >= from) ticks.set(time, spellTime(time, { month: months < 12 ? "short" : undefined, year: "numeric" }));
  }
  return ticks;
}

/**
 * @param {Trend} trend
 * @param {number} width
 */
function timeAxis(trend, width) {
  const { points, shown } = trend;
  const [first, last] = [shown[0], shown[shown.length - 1]];
  const byRun = chosen("x")[0] === "run" || first.time === last.time;
  trend.place = byRun ? (point) => point.index : (point) => point.time;
  const margin = (trend.place(last) - trend.place(first)) * 0.012 || 1;
  const [min, max] = [trend.place(first) - margin, trend.place(last) + margin];
  const overhang = ((max - min) * 20) / width; // a label nearer the end would be cut
  const ticks = byRun ? undefined : timeTicks(min, max - overhang, Math.max(4, width / 120));
  // ECharts keeps room for the labels by spelling ticks of its own, so no place may get an empty one.
  const label = (/** @type {number} */ place) => ticks?.get(place) ?? (points[place] ? dateFormat.format(points[place].time) : " ");
  const x = styleAxis({ type: "value", min, max, minInterval: 1, splitNumber: Math.max(2, Math.floor(width / 140)) }, label);
  if (ticks) x.axisLabel.customValues = [...ticks.keys()];
  else x.axisLabel.showMaxLabel = false;
  x.splitLine.show = false;
  x.axisLine = { onZero: false, lineStyle: { color: "var(--rule-strong)" } };
  return x;
}

/**
 * Returns the option of a trend, or nothing if no run is in the chosen period.
 * @param {Trend} trend
 * @param {Spec} spec
 * @param {number} width
 */
function layOutTrend(trend, spec, width) {
  const [from, to] = period();
  const shown = (trend.shown = trend.points.filter(({ time }) => time >= from && time <= to));
  if (shown.length === 0) return undefined;
  if (!shown.includes(trend.chosen)) trend.chosen = shown[shown.length - 1];
  const least = shown.reduce((low, { value }) => Math.min(low, value), Infinity);
  const most = shown.reduce((high, { value }) => Math.max(high, value), -Infinity);
  // Values are given in the scale that suits the largest, so that the axis falls on round numbers of it.
  const [size] = spec.value.findLast(([step]) => (Math.max(most, -least) || 1) >= step) ?? spec.value[0];
  /** @type {Ladder} */
  const ladder = spec.value.map(([step, suffix]) => [step / size, suffix]);
  const x = timeAxis(trend, width);
  /** @type {Option} */
  const y = { type: "value", scale: true };
  const values = shown.map(({ value }) => value / size);
  valueAxis({ ...spec, value: ladder, linear: least <= 0, log: most > 100 * least }, y, values);
  const color = spec.trend?.color ?? "";
  const line = {
    type: "line",
    data: shown.map((point, i) => [trend.place(point), values[i]]),
    symbol: "circle",
    symbolSize: 5,
    showSymbol: shown.length <= width / 12,
    itemStyle: { color },
    lineStyle: { width: 1.25 },
    markLine: changeMarks(trend, width),
  };
  // Noise of a percent must not fill the height as a real change would.
  const reach = [0.97, 1.03].map((factor) => [trend.place(shown[0]), (factor * (least + most)) / 2 / size]);
  const floor = { type: "scatter", symbol: "none", tooltip: { show: false }, data: spec.value[0][1] === "%" ? [] : reach };
  const formatter = (/** @type {Option[]} */ items) => {
    const point = describePoint(shown[items[0].seriesIndex === 0 ? items[0].dataIndex : 0], spec.value);
    return tip(point.Value, point.When, point.Commit.Text);
  };
  return {
    xAxis: [x],
    yAxis: [y],
    series: [line, bandSeries(trend, size, color, y), floor],
    grid: { left: 4, right: 16, top: 24, bottom: 4, containLabel: true },
    tooltip: { trigger: "axis", triggerOn: "mousemove", formatter },
  };
}

/**
 * Shows a trend's chosen run under its chart, and its values if their table is open.
 * @param {HTMLElement} plot
 */
function describeTrend(plot) {
  const [trend, chart, figure] = [trends.get(plot), drawn.get(plot)?.chart, /** @type {HTMLElement} */ (plot.parentElement)];
  if (!trend || !chart) return;
  const { value: ladder } = specOf(figure);
  const [cursor, readout, table] = all(".cursor, .readout, .values .sheet", figure);
  cursor.hidden = trend.shown.length === 0;
  if (figure.querySelector(".values[open]")) fill(table, "points", trend.shown.map((point) => describePoint(point, ladder)).reverse());
  if (cursor.hidden) {
    readout.textContent = "No run in this period.";
    return;
  }
  fill(readout, "point", describePoint(trend.chosen, ladder));
  const left = plot.offsetLeft + chart.convertToPixel({ xAxisIndex: 0 }, trend.place(trend.chosen));
  Object.assign(cursor.style, { left: `${left}px`, top: `${plot.offsetTop + 24}px`, height: `${plot.clientHeight - 48}px` });
}

/**
 * @param {HTMLElement} plot
 * @param {Trend} trend
 */
function listenToKeys(plot, trend) {
  plot.addEventListener("keydown", (event) => {
    const { shown, chosen: point } = trend;
    const at = shown.indexOf(point);
    /** @type {Record<string, number>} */
    const moves = { ArrowLeft: at - 1, ArrowRight: at + 1, PageUp: at - 10, PageDown: at + 10, Home: 0, End: shown.length };
    if (event.key === "Enter") location.href = point.page;
    if (!(event.key in moves) || event.altKey || at < 0) return;
    event.preventDefault();
    trend.chosen = shown[Math.min(Math.max(moves[event.key], 0), shown.length - 1)];
    describeTrend(plot);
  });
}

/**
 * A click or tap chooses the nearest run, and a drag zooms to the runs that it covers.
 * @param {HTMLElement} plot
 * @param {Trend} trend
 */
function listenToPointer(plot, trend) {
  const leastDrag = 12;
  const [brush] = all(".brush", plot.parentElement ?? undefined);
  let start = NaN;
  /** @param {PointerEvent} event */
  const across = (event) => event.clientX - plot.getBoundingClientRect().left;
  /** @param {number} pixel */
  const nearest = (pixel) => {
    const place = drawn.get(plot)?.chart.convertFromPixel({ xAxisIndex: 0 }, pixel) ?? 0;
    const distance = (/** @type {Point} */ point) => Math.abs(trend.place(point) - place);
    return trend.shown.reduce((best, point) => (distance(point) < distance(best) ? point : best));
  };
  const release = () => {
    start = NaN;
    brush.hidden = true;
  };
  plot.addEventListener("pointerdown", (event) => {
    if (event.button === 0 && trend.shown.length > 0) start = across(event);
  });
  addEventListener("pointermove", (event) => {
    if (isNaN(start)) return;
    const [left, width] = [plot.offsetLeft + Math.min(start, across(event)), Math.abs(across(event) - start)];
    brush.hidden = width < leastDrag;
    Object.assign(brush.style, { left: `${left}px`, width: `${width}px`, top: `${plot.offsetTop}px`, height: `${plot.clientHeight}px` });
  });
  addEventListener("pointercancel", release);
  addEventListener("pointerup", (event) => {
    if (isNaN(start)) return;
    const [left, right] = [start, across(event)].sort((a, b) => a - b);
    const [first, last] = [nearest(left), nearest(right)];
    release();
    trend.chosen = last;
    if (right - left < leastDrag || first === last) return describeTrend(plot);
    choose("from", [asInput(first.time)]);
    choose("to", [asInput(last.time)]);
    changed("push");
  });
}

/** @param {HTMLElement} plot */
async function startTrend(plot) {
  const figure = /** @type {HTMLElement} */ (plot.parentElement);
  const trend = await loadTrend(/** @type {TrendSource} */ (specOf(figure).trend)).catch(() => undefined);
  if (!trend) return fill(plot, "notice", "This chart's data could not be loaded. If the site has just changed, reload the page.");
  trends.set(plot, trend);
  listenToKeys(plot, trend);
  listenToPointer(plot, trend);
  all(".values", figure)[0].addEventListener("toggle", () => describeTrend(plot));
  update();
}
