// Where the flame graph's bars go. Only bars wide enough to see are placed, so the work follows
// the size of the screen and not that of the profile.
/* exported layOutFlame */

/**
 * @typedef {object} Bar
 * @property {Frame} frame
 * @property {number} left
 * @property {number} width
 * @property {number} others If not 0, the bar stands for this many callees of `frame`.
 */

const NARROWEST_BAR = 1.5;

/**
 * The bars of each row, with `zoomed` and its callers at full width.
 * @type {(zoomed: Frame, width: number) => Bar[][]}
 */
function layOutFlame(zoomed, width) {
  const scale = width / zoomed.total.seconds;
  /** @type {Bar[][]} */
  const rows = [];

  for (let frame = /** @type {Frame | null} */ (zoomed); frame; frame = frame.parent) {
    rows.push([{ frame, left: 0, width, others: 0 }]);
  }
  rows.reverse();
  for (;;) {
    const row = rows[rows.length - 1].flatMap((bar) => (bar.others ? [] : calleeBars(bar, scale)));
    if (row.length === 0) return rows;
    rows.push(row);
  }
}

/** @type {(bar: Bar, scale: number) => Bar[]} */
function calleeBars(bar, scale) {
  const { children, selfSeconds } = bar.frame;
  /** @type {Bar[]} */
  const bars = [];
  let left = bar.left;

  for (const frame of children) {
    const width = frame.total.seconds * scale;
    if (!(width >= NARROWEST_BAR)) break;
    bars.push({ frame, left, width, others: 0 });
    left += width;
  }
  const width = bar.left + bar.width - selfSeconds * scale - left;
  const others = children.length - bars.length;
  if (others > 0 && width >= NARROWEST_BAR) bars.push({ frame: bar.frame, left, width, others });
  return bars;
}
