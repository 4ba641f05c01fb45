// The flame graph: callers above callees, on a canvas that holds only the rows in view.
/* global byId, element, formatCost, formatSeconds, formatShare, layOutFlame, matchingSeconds,
   plural, swatch */
/* exported FlameGraph */

const BAR_HEIGHT = 19;
const BAR_PADDING = 4;
const NARROWEST_LABEL = 30;

/** @typedef {Record<"text" | "muted" | "faded" | "saturation" | "lightness", string>} Palette */

/** @param {Frame} frame */
function frameName(frame) {
  if (frame.fn) return frame.fn.brief;
  return frame.parent ? "[stack cut]" : "all";
}

/** @type {(context: CanvasRenderingContext2D, text: string, room: number) => string} */
function fitLabel(context, text, room) {
  let label = text;

  for (let length = text.length; length > 0; ) {
    const width = context.measureText(label).width;
    if (width <= room) return label;
    length = Math.min(length - 1, Math.floor((length * room) / width));
    label = `${text.slice(0, length)}…`;
  }
  return "";
}

class FlameGraph {
  /**
   * @param {Profile} profile
   * @param {(fn: Fn) => void} onSelect
   */
  constructor(profile, onSelect) {
    this.profile = profile;
    this.onSelect = onSelect;
    this.view = byId("flame");
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("flame-canvas"));
    this.zoomed = profile.root;
    this.cursor = profile.root;
    this.searchStatus = "";
    /** @type {Fn | null} */
    this.selected = null;
    /** @type {Bar[][]} */
    this.rows = [];

    this.view.addEventListener("scroll", () => this.draw());
    this.view.addEventListener("keydown", (event) => this.handleKey(event));
    this.canvas.addEventListener("click", (event) => this.handleClick(event));
    this.canvas.addEventListener("mousemove", (event) => this.showTooltip(event));
    this.canvas.addEventListener("mouseleave", () => (byId("tooltip").hidden = true));
    byId("reset-zoom").addEventListener("click", () => {
      this.view.focus();
      this.zoom(profile.root);
    });
    new ResizeObserver(() => requestAnimationFrame(() => this.layOut())).observe(this.view);
    this.layOut();
  }

  /** @param {Fn} fn */
  select(fn) {
    this.selected = fn;
    this.draw();
  }

  /** @param {boolean} searching */
  showMatches(searching) {
    const seconds = searching ? matchingSeconds(this.profile.root) : 0;
    const share = formatShare(this.profile, seconds);

    this.searchStatus = searching ? `matches cover ${formatSeconds(seconds)} (${share})` : "";
    this.layOut();
  }

  /** @param {Frame} frame */
  zoom(frame) {
    this.zoomed = frame;
    byId("tooltip").hidden = true;
    byId("reset-zoom").toggleAttribute("disabled", !frame.parent);
    this.layOut();
    // What lies below the new top matters most; keep just a little of the way there in view.
    if (frame.depth * BAR_HEIGHT > this.view.clientHeight / 3) {
      this.view.scrollTop = (frame.depth - 2) * BAR_HEIGHT;
    }
    this.moveCursor(frame);
  }

  layOut() {
    const empty = this.profile.root.total.seconds === 0;
    const zoomStatus = this.zoomed.parent ? `zoomed to ${frameName(this.zoomed)}` : "";
    const status = [zoomStatus, this.searchStatus].filter(Boolean).join(" · ");

    this.rows = empty ? [] : layOutFlame(this.zoomed, this.view.clientWidth);
    byId("flame-extent").style.height = `${this.rows.length * BAR_HEIGHT}px`;
    byId("flame-status").textContent = empty ? "No time was sampled." : status;
    this.draw();
  }

  draw() {
    const context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    const { clientWidth, clientHeight, scrollTop } = this.view;
    const height = Math.min(clientHeight, this.rows.length * BAR_HEIGHT);
    const style = getComputedStyle(this.view);
    const [text, muted, faded, saturation, lightness] = [
      "--text", "--muted", "--faded", "--saturation", "--lightness",
    ].map((name) => style.getPropertyValue(name));
    const palette = { text, muted, faded, saturation, lightness };

    this.canvas.width = Math.round(clientWidth * devicePixelRatio);
    this.canvas.height = Math.round(height * devicePixelRatio);
    this.canvas.style.width = `${clientWidth}px`;
    this.canvas.style.height = `${height}px`;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `12px ${style.fontFamily}`;
    context.textBaseline = "middle";
    context.strokeStyle = style.getPropertyValue("--accent");

    const end = Math.min(this.rows.length, (scrollTop + height) / BAR_HEIGHT);
    for (let row = Math.floor(scrollTop / BAR_HEIGHT); row < end; row++) {
      for (const bar of this.rows[row]) this.drawBar(context, palette, bar, row * BAR_HEIGHT - scrollTop);
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Palette} palette
   * @param {Bar} bar
   * @param {number} top
   */
  drawBar(context, palette, bar, top) {
    const fn = bar.others ? null : bar.frame.fn;
    const width = Math.max(bar.width - 1, 1);

    context.globalAlpha = bar.frame.depth < this.zoomed.depth ? 0.55 : 1;
    context.fillStyle = palette.faded;
    if (fn && fn.matches) {
      // Neighbours from one image differ a little in shade, so that they can be told apart.
      const lightness = Number(palette.lightness) + ((fn.index * 5) % 7) - 3;
      const saturation = fn.image.overhead ? 0 : Number(palette.saturation);
      context.fillStyle = `hsl(${fn.image.hue} ${saturation}% ${lightness}%)`;
    }
    context.fillRect(bar.left, top, width, BAR_HEIGHT - 1);
    context.globalAlpha = 1;

    const atCursor = !bar.others && bar.frame === this.cursor && bar.frame.parent;
    if (atCursor || (fn && fn.matches && fn === this.selected)) {
      context.lineWidth = atCursor ? 2.5 : 1.5;
      context.strokeRect(bar.left + 0.5, top + 0.5, width - 1, BAR_HEIGHT - 2);
    }
    if (width >= NARROWEST_LABEL) {
      const name = bar.others ? `${plural(bar.others, "function")} too narrow to draw` : frameName(bar.frame);
      context.fillStyle = fn && fn.matches ? palette.text : palette.muted;
      context.fillText(fitLabel(context, name, width - 2 * BAR_PADDING), bar.left + BAR_PADDING, top + BAR_HEIGHT / 2);
    }
  }

  /** @param {Frame} frame */
  describe(frame) {
    const { total, selfSeconds } = frame;
    const share = formatShare(this.profile, total.seconds);

    return `${formatCost(this.profile, total)} (${share}) on this path, ` +
      `${formatSeconds(selfSeconds)} self, ${plural(total.hits, "sample")}`;
  }

  /** @param {MouseEvent} event */
  barAt(event) {
    const row = this.rows[Math.floor((event.offsetY + this.view.scrollTop) / BAR_HEIGHT)] || [];
    return row.find((bar) => event.offsetX >= bar.left && event.offsetX < bar.left + bar.width);
  }

  /** @param {MouseEvent} event */
  showTooltip(event) {
    const bar = this.barAt(event);
    const tooltip = byId("tooltip");

    tooltip.hidden = !bar || bar.others > 0;
    if (!bar || bar.others) return;
    const fn = bar.frame.fn;
    tooltip.replaceChildren(element("strong", "", frameName(bar.frame)), this.describe(bar.frame));
    if (fn) tooltip.append(element("div", "muted", swatch(fn.image), fn.image.label));
    tooltip.style.left = `${Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 8)}px`;
    tooltip.style.top = `${event.clientY + 18}px`;
  }

  /** @param {MouseEvent} event */
  handleClick(event) {
    const bar = this.barAt(event);
    if (bar) this.zoom(bar.frame);
  }

  /** @param {Frame} frame */
  moveCursor(frame) {
    const top = frame.depth * BAR_HEIGHT;
    const { scrollTop, clientHeight } = this.view;

    this.cursor = frame;
    this.view.scrollTop = Math.min(top, Math.max(scrollTop, top + BAR_HEIGHT - clientHeight));
    byId("flame-cursor").textContent = `${frameName(frame)}: ${this.describe(frame)}`;
    if (frame.fn) this.onSelect(frame.fn);
    this.draw();
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    /** @param {number} depth */
    const framesAt = (depth) => (this.rows[depth] || []).filter((bar) => !bar.others).map((bar) => bar.frame);
    const row = framesAt(this.cursor.depth);
    /** @param {Frame | null | undefined} frame */
    const move = (frame) => frame && this.moveCursor(frame);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => move(this.cursor.parent),
      ArrowDown: () => move(framesAt(this.cursor.depth + 1).find((frame) => frame.parent === this.cursor)),
      ArrowLeft: () => move(row[row.indexOf(this.cursor) - 1]),
      ArrowRight: () => move(row[row.indexOf(this.cursor) + 1]),
      Enter: () => this.zoom(this.cursor),
      Backspace: () => this.zoom(this.zoomed.parent || this.zoomed),
    };

    if (!actions[event.key] || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  }
}
