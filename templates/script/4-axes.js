// Text, axes and shapes that all charts share.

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
 * @param {Option} option
 * @param {number} dimension that of the measurements: 0 for x, 1 for y
 * @returns {number[]}
 */
function guideLevels(option, dimension) {
  const guides = option.series.find((/** @type {Option} */ series) => series.id === "guides");
  return guides?.data.map((/** @type {number[]} */ point) => point[dimension]) ?? [];
}
