// Lays out the charts that have a row for each figure: bars, and changes on a ratio axis.

/**
 * The place of a change, in percent, on the ratio axis. It is about linear up to 10%, and beyond that the logarithm
 * of a logarithm, so that +30% still shows beside 1,000×. Halving and doubling are equally far from zero.
 * @param {number} pct
 */
const ratioPlace = (pct) => Math.asinh(Math.log1p(Math.max(pct, -99.9999) / 100) / 0.1);

/** The ticks of the ratio axis, spelt as changes are, from zero outwards on each side. */
const ratioTicks = [
  [[5, "+5%"], [10, "+10%"], [25, "+25%"], [50, "+50%"], [100, "+100%"], [200, "3×"], [900, "10×"], [9900, "100×"], [99900, "1000×"]],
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
      yAxis: [
        { ...names, data: changes.map(({ label }) => label) },
        { ...names, data: changes.map(({ text }) => text), position: "right" },
      ],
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
      [i, low, high, level, isChanges && level ? -level : level].map((value, at) =>
        at === 0 || (value ?? -Infinity) > floor ? value : "-",
      ),
    ),
    /** @type {RenderItem} */
    renderItem: ({ dataIndex: i }, api) => {
      const { heading, color = "", marks: [low, high, level] = [] } = rows[i];
      /** @type {(value: number, down: number) => number[]} */
      const at = (value, down) => api.coord([Math.max(value, floor), i]).map((pixel, axis) => pixel + axis * down);
      const children = [];
      if (heading || above) {
        const text = shorten(labels[i], width - (heading ? 24 : left + 4));
        const style = { ...chartFont, text, fill: "var(--ink)", verticalAlign: "middle", fontWeight: heading ? 600 : 400 };
        children.push({ type: "text", x: heading ? 0 : left, y: at(1, heading ? 3 : -15)[1], style });
      }
      if (isChanges && level) {
        children.push(box(at(-level, -step / 2), at(level, step / 2), "var(--muted)", 0.13));
        children.push(segment(at(0, -step / 2), at(0, step / 2), "var(--muted)", 1));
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
