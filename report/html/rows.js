// A long list in a scrolling table. Only the rows in view exist; spacers stand for the rest.
/* global element, onResize, refill */
/* exported ScrollingRows */

const SPARE_ROWS = 2;

class ScrollingRows {
  /**
   * @param {HTMLElement} view It holds the table, whose style gives --row and --heading.
   * @param {(position: number) => HTMLElement} makeRow
   */
  constructor(view, makeRow) {
    this.view = view;
    this.body = /** @type {HTMLElement} */ (view.querySelector("tbody"));
    this.makeRow = makeRow;
    this.count = 0;
    this.drawnAt = 0;

    view.addEventListener("scroll", () => view.scrollTop === this.drawnAt || this.draw());
    onResize(view, () => this.draw());
  }

  /** @param {"--row" | "--heading"} name */
  height(name) {
    return parseFloat(getComputedStyle(this.body).getPropertyValue(name));
  }

  /** How many rows are in view. */
  get page() {
    return Math.max(1, Math.floor((this.view.clientHeight - this.height("--heading")) / this.height("--row")));
  }

  /**
   * @param {number} count
   * @param {number} position Of a row to bring into view, or -1.
   */
  show(count, position) {
    const rowHeight = this.height("--row");
    const top = position * rowHeight;
    const leastScroll = top + rowHeight + this.height("--heading") - this.view.clientHeight;
    const scroll = position < 0 ? this.view.scrollTop : Math.min(top, Math.max(this.view.scrollTop, leastScroll));
    const moved = scroll !== this.view.scrollTop;

    this.count = count;
    this.draw(Math.min(scroll, count * rowHeight));
    if (moved) this.view.scrollTop = scroll;
  }

  draw(scrollTop = this.view.scrollTop) {
    const rowHeight = this.height("--row");
    const { page } = this;
    const first = Math.max(0, Math.min(this.count - page, Math.floor(scrollTop / rowHeight)) - SPARE_ROWS);
    const end = Math.min(this.count, first + page + 2 * SPARE_ROWS + 1);
    /** @param {number} rows */
    const spacer = (rows) => {
      const row = element("tr", "spacer");

      row.style.height = `${rows * rowHeight}px`;
      row.setAttribute("aria-hidden", "true");
      return rows > 0 ? [row] : [];
    };
    const rows = Array.from({ length: end - first }, (_, offset) => this.makeRow(first + offset));

    this.drawnAt = scrollTop;
    refill(this.body, [...spacer(first), ...rows, ...spacer(this.count - end)]);
  }
}
