// The flame graph, either way up, on a canvas that holds only the rows in view.
/* global BAR_HEIGHT, BarPainter, byId, costOfFrames, element, formatCost, formatCostAndShare, formatCosts, hideTooltip,
   layOutFlame, onResize, onSingleClick, pathName, plural, prepareCanvas, remembered, showTooltip, swatch */
/* exported FlameGraph */

const TRUNK = 0.98;

/** @type {(state: State, path: Path) => string} */
function describePath(state, path) {
  const { before, now } = state.figures;
  const cost = path.cost(now);

  if (before) return `${formatCosts(state, path.cost(before), cost)} on this path`;
  const self = path.source.inverted ? "" : `${formatCost(state, now.times.frameSelf.at(path.frames[0]))} self, `;
  return `${formatCostAndShare(state, cost)} on this path, ${self}${plural(cost.hits, "sample")}`;
}

/** @param {State} state */
function describeZoom(state) {
  const { zoomed, matches, figures: { before, now, sides } } = state;
  const parts = zoomed.parent ? [`zoomed to ${pathName(zoomed)}`] : [];

  if (zoomed.width === 0) return "No time was sampled.";
  if (matches) {
    const [self, total] = Object.values(zoomed.framesOf(matches.marked)).map((frames) => {
      const costs = sides.map(({ times }) => costOfFrames(times.frameSelf, frames));
      return before ? formatCosts(state, costs[0], costs[1]) : formatCostAndShare(state, costs[0], zoomed.cost(now));
    });

    parts.push(`matches${zoomed.parent ? " in the zoom" : ""}: self ${self}, total ${total}`);
  }
  return parts.join(" · ");
}

/**
 * The last of the rows from `depth` on whose one bar is all but as wide as the graph.
 * @type {(rows: Bar[][], depth: number) => number}
 */
function lastOfTrunk(rows, depth) {
  const branching = rows.findIndex(([bar], row) => row > depth && (bar.others || bar.width < TRUNK * rows[0][0].width));
  return (branching < 0 ? rows.length : branching) - 1;
}

class FlameGraph {
  /** @param {Actions} actions */
  constructor({ go }) {
    this.go = go;
    this.view = byId("flame");
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("flame-canvas"));
    /** @type {State | null} */
    this.state = null;
    /** @type {Path | null} The bar that the keys move from. */
    this.cursor = null;
    /** @type {Bar[][]} */
    this.rows = [];
    this.lastStatus = remembered();
    this.lastRows = remembered();

    this.view.addEventListener("scroll", () => this.draw());
    this.view.addEventListener("keydown", (event) => this.handleKey(event));
    this.canvas.addEventListener("mousemove", (event) => this.handleMove(event));
    this.canvas.addEventListener("mouseleave", hideTooltip);
    onSingleClick(this.canvas, (event) => {
      const bar = this.barAt(event);
      if (bar) this.moveTo(bar.path, true);
    });
    byId("reset-zoom").addEventListener("click", () => {
      this.view.focus();
      go({ zoom: "" });
    });
    onResize(this.view, () => this.state && this.view.clientWidth > 0 && this.show(this.state));
  }

  /** @param {State} state */
  show(state) {
    const last = this.state;
    const { zoomed, chosen } = state;

    this.state = state;
    byId("flame-status").textContent = this.lastStatus([zoomed, state.matches], () => describeZoom(state));
    byId("reset-zoom").hidden = !zoomed.parent;
    this.rows = this.lastRows([zoomed, this.view.clientWidth], () => layOutFlame(zoomed, this.view.clientWidth));
    byId("flame-extent").style.height = `${this.rows.length * BAR_HEIGHT}px`;

    const bars = this.rows.flat().filter((bar) => !bar.others);
    const ofChosen = bars.filter(({ path }) => chosen && path.fn === chosen);
    const kept = bars.find(({ path }) => path === this.cursor && (path.fn === chosen || !path.fn));
    const widest = ofChosen.filter(({ path }) => path.depth >= zoomed.depth).sort((a, b) => b.width - a.width)[0];
    const bar = (last && last.chosen !== chosen && kept && !kept.path.fn ? null : kept) || widest || ofChosen.pop();

    // Where the graph branches matters most; keep just a little of the way there in view.
    if (!last || last.zoomed !== zoomed) {
      const depth = lastOfTrunk(this.rows, zoomed.depth);
      const far = depth * BAR_HEIGHT > this.view.clientHeight / 3;
      this.view.scrollTop = far ? (depth - 1) * BAR_HEIGHT : 0;
    }
    // Until the reader chooses, the graph stays there.
    this.placeCursor(state, state.view.fn || kept ? bar && bar.path : undefined);
  }

  /** @type {(state: State, path: Path | undefined) => void} */
  placeCursor(state, path) {
    const { scrollTop, clientHeight } = this.view;

    this.cursor = path || null;
    byId("flame-cursor").textContent = path ? `${pathName(path)}: ${describePath(state, path)}` : "";
    if (path) {
      const top = path.depth * BAR_HEIGHT;
      this.view.scrollTop = Math.min(top, Math.max(scrollTop, top + 2 * BAR_HEIGHT - clientHeight));
    } else if (state.view.fn && state.chosen) {
      byId("flame-cursor").textContent = `${state.chosen.label} has no bar here`;
    }
    this.draw();
  }

  draw() {
    const { clientWidth, clientHeight, scrollTop } = this.view;
    const height = Math.min(clientHeight, this.rows.length * BAR_HEIGHT);
    const end = Math.min(this.rows.length, (scrollTop + height) / BAR_HEIGHT);

    if (!this.state) return;
    const context = prepareCanvas(this.canvas, clientWidth, height);
    const painter = new BarPainter(context, getComputedStyle(this.view), this.state);
    for (let row = Math.floor(scrollTop / BAR_HEIGHT); row < end; row++) {
      for (const bar of this.rows[row]) {
        painter.draw(bar, row * BAR_HEIGHT - scrollTop, !bar.others && row > 0 && bar.path === this.cursor);
      }
    }
  }

  /** @param {MouseEvent} event */
  barAt(event) {
    const row = this.rows[Math.floor((event.offsetY + this.view.scrollTop) / BAR_HEIGHT)] || [];
    return row.find((bar) => event.offsetX >= bar.left && event.offsetX < bar.left + bar.width);
  }

  /** @param {MouseEvent} event */
  handleMove(event) {
    const bar = this.barAt(event);

    if (!bar || bar.others || !this.state) return hideTooltip();
    const { fn } = bar.path;
    const image = fn ? element("div", "muted", swatch(fn.image), fn.image.label) : "";
    showTooltip(event, element("strong", "", pathName(bar.path)), describePath(this.state, bar.path), image);
  }

  /** @type {(path: Path | null | undefined, zoom: boolean) => void} */
  moveTo(path, zoom) {
    if (!path || !this.state) return;
    this.cursor = path;
    this.go({ ...(path.fn && { fn: path.fn.key }), ...(zoom && { zoom: path.key }) }, zoom ? "" : "flame keys");
    this.placeCursor(this.state, path);
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    if (!this.state) return;

    const { zoomed } = this.state;
    const cursor = this.cursor || zoomed;
    /** @param {number} depth */
    const pathsAt = (depth) => (this.rows[depth] || []).filter((bar) => !bar.others).map((bar) => bar.path);
    const row = pathsAt(cursor.depth);
    /** @type {Record<string, Path | null | undefined>} */
    const targets = {
      ArrowUp: cursor.parent,
      ArrowDown: pathsAt(cursor.depth + 1).find((path) => path.parent === cursor),
      ArrowLeft: row[row.indexOf(cursor) - 1],
      ArrowRight: row[row.indexOf(cursor) + 1],
      Enter: cursor,
      Backspace: zoomed.parent,
    };

    if (!(event.key in targets) || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.moveTo(targets[event.key], !event.key.startsWith("Arrow"));
  }
}
