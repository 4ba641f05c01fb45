// The sortable table of functions. Only the rows in view exist; spacers stand for the rest.
/* global byId, element, formatCost, formatCount, plural, shareCell, swatch */
/* exported FunctionTable */

const SPARE_ROWS = 20;

/** @type {Record<string, (fn: Fn) => number | string>} */
const SORT_KEYS = {
  self: (fn) => fn.self.seconds,
  total: (fn) => fn.total.seconds,
  calls: (fn) => (fn.calls === null ? -1 : Number(fn.calls)),
  perCall: (fn) => (Number(fn.calls) ? fn.total.seconds / Number(fn.calls) : -1),
  name: (fn) => fn.brief.toLowerCase(),
  image: (fn) => fn.image.label,
};

class FunctionTable {
  /**
   * @param {Profile} profile
   * @param {(fn: Fn) => void} onSelect
   */
  constructor(profile, onSelect) {
    this.profile = profile;
    this.onSelect = onSelect;
    this.view = byId("table-scroll");
    this.table = /** @type {HTMLTableElement} */ (byId("functions"));
    this.headings = [...this.table.querySelectorAll("th")];
    this.rowHeight = parseFloat(getComputedStyle(this.table).getPropertyValue("--row"));
    this.sorted = profile.functions;
    this.shown = profile.functions;
    /** @type {Fn | null} */
    this.selected = null;

    this.headings.forEach((heading) => heading.addEventListener("click", () => this.sortBy(heading)));
    this.view.addEventListener("scroll", () => this.draw());
    this.table.addEventListener("keydown", (event) => this.handleKey(event));
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(this.view);
    this.sortBy(byId("by-self"));
  }

  /**
   * Figures start largest first and names from A; a second click turns the order round.
   * @param {HTMLElement} heading
   */
  sortBy(heading) {
    const keys = this.profile.functions.map(SORT_KEYS[String(heading.dataset.key)]);
    const before = heading.getAttribute("aria-sort");
    const ascending = before ? before === "descending" : typeof keys[0] === "string";
    const sign = ascending ? 1 : -1;

    this.sorted = [...this.profile.functions].sort((a, b) => {
      if (keys[a.index] === keys[b.index]) return b.total.seconds - a.total.seconds;
      return keys[a.index] < keys[b.index] ? -sign : sign;
    });
    this.headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    this.showMatches();
  }

  showMatches() {
    const all = plural(this.sorted.length, "function");

    this.shown = this.sorted.filter((fn) => fn.matches);
    byId("table-status").textContent =
      this.shown.length === this.sorted.length ? all : `${formatCount(this.shown.length)} of ${all}`;
    this.table.setAttribute("aria-rowcount", String(this.shown.length + 1));
    this.view.scrollTop = 0;
    this.draw();
  }

  /** @param {Fn} fn */
  select(fn) {
    const top = this.shown.indexOf(fn) * this.rowHeight;
    // The heading covers one row of the view.
    const leastScroll = top + 2 * this.rowHeight - this.view.clientHeight;

    this.selected = fn;
    if (top >= 0) this.view.scrollTop = Math.min(top, Math.max(this.view.scrollTop, leastScroll));
    this.draw();
  }

  draw() {
    const { scrollTop, clientHeight } = this.view;
    const first = Math.max(0, Math.floor(scrollTop / this.rowHeight) - SPARE_ROWS);
    const functions = this.shown.slice(first, Math.ceil((scrollTop + clientHeight) / this.rowHeight) + SPARE_ROWS);

    this.table.removeAttribute("aria-activedescendant");
    this.table.tBodies[0].replaceChildren(
      ...this.spacer(first),
      ...functions.map((fn, offset) => this.row(fn, first + offset)),
      ...this.spacer(this.shown.length - first - functions.length)
    );
  }

  /** @param {number} rows */
  spacer(rows) {
    const spacer = element("tr", "", element("td", ""));

    spacer.style.height = `${rows * this.rowHeight}px`;
    spacer.setAttribute("aria-hidden", "true");
    return rows > 0 ? [spacer] : [];
  }

  /**
   * @param {Fn} fn
   * @param {number} position
   */
  row(fn, position) {
    const calls = Number(fn.calls);
    const perCall = calls && fn.total.seconds ? formatCost(this.profile, fn.total, calls) : "–";
    const name = element("td", "name", swatch(fn.image), fn.brief);
    const row = element(
      "tr", "choice",
      name,
      element("td", "image muted", fn.image.label),
      shareCell(this.profile, fn.self),
      shareCell(this.profile, fn.total),
      element("td", "count", formatCount(fn.calls) + (fn.recursiveCalls ? `+${formatCount(fn.recursiveCalls)}` : "")),
      element("td", "per-call muted", perCall)
    );

    name.title = `${fn.name} in ${fn.image.label}`;
    row.id = `function-${fn.index}`;
    row.setAttribute("aria-rowindex", String(position + 2));
    row.setAttribute("aria-selected", String(fn === this.selected));
    if (fn === this.selected) this.table.setAttribute("aria-activedescendant", row.id);
    row.addEventListener("click", () => this.onSelect(fn));
    return row;
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    const page = Math.max(1, Math.floor(this.view.clientHeight / this.rowHeight) - 2);
    /** @type {Record<string, number>} */
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity };

    if (!steps[event.key] || this.shown.length === 0) return;
    event.preventDefault();
    const position = this.shown.findIndex((fn) => fn === this.selected) + steps[event.key];
    this.onSelect(this.shown[Math.max(0, Math.min(position, this.shown.length - 1))]);
  }
}
