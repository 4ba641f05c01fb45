// Where the flame graph's bars go. Only bars wide enough to see are placed, so the work follows
// the size of the screen and not that of the profile.
/* exported layOutFlame */

/**
 * @typedef {object} Bar
 * @property {Path} path
 * @property {number} left
 * @property {number} width
 * @property {number} others If not 0, the bar stands for this many continuations of `path`.
 */

const NARROWEST_BAR = 1.5;

/**
 * The bars of each row, with `zoomed` and the way to it at full width.
 * @type {(zoomed: Path, width: number) => Bar[][]}
 */
function layOutFlame(zoomed, width) {
  const scale = width / zoomed.width;
  /** @type {Bar[][]} */
  const rows = [];

  if (zoomed.width === 0) return rows;
  for (let path = /** @type {Path | null} */ (zoomed); path; path = path.parent) {
    rows.push([{ path, left: 0, width, others: 0 }]);
  }
  rows.reverse();
  for (;;) {
    const row = rows[rows.length - 1].flatMap((bar) => (bar.others ? [] : barsUnder(bar, scale)));
    if (row.length === 0) return rows;
    rows.push(row);
  }
}

/** @type {(bar: Bar, scale: number) => Bar[]} */
function barsUnder(bar, scale) {
  const { paths, others, othersWidth } = bar.path.branches((_, width) => width * scale >= NARROWEST_BAR);
  const rest = { path: bar.path, left: bar.left, width: othersWidth * scale, others };
  /** @type {Bar[]} */
  const bars = [];

  for (const path of paths) {
    bars.push({ path, left: rest.left, width: path.width * scale, others: 0 });
    rest.left += path.width * scale;
  }
  return rest.width >= NARROWEST_BAR ? [...bars, rest] : bars;
}
