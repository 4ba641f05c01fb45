// The timeline: a row for each track, where a click chooses the track and a drag chooses a window.
/* global activityMeter, button, byId, drawActivity, element, formatSeconds, onResize, remembered, ScrollingRows,
   stepSums */
/* exported Timeline */

/** With more threads than this, each process starts folded. */
const MOST_UNFOLDED = 16;
const SHORTEST_DRAG = 4;

/** @typedef {{track: Track, level: number}} TrackRow */

class Timeline {
  /**
   * @param {Profile} profile
   * @param {Actions} actions
   */
  constructor({ data, tracks }, { go }) {
    const threads = data.threads.map((_, thread) => thread);

    this.go = go;
    this.tracks = tracks;
    this.panel = byId("timeline");
    this.axis = byId("axis");
    this.all = { key: "", label: "All", title: "The whole run", threads, parts: [] };
    this.unfolded = new Set(threads.length <= MOST_UNFOLDED ? tracks.groups : []);
    this.rows = new ScrollingRows(byId("track-scroll"), (position) => this.row(this.listed[position]));
    /** @type {TrackRow[]} */
    this.listed = [];
    /** @type {State | null} */
    this.state = null;
    this.lastMeter = remembered();

    this.panel.hidden = tracks.end === 0 && threads.length < 2;
    this.panel.addEventListener("pointerdown", (event) => this.startDrag(event));
    onResize(this.axis, () => this.panel.hidden || this.drawAxis());
  }

  /**
   * @param {State} state
   * @param {boolean} force Even if the figures and the choice are as they were.
   */
  show(state, force) {
    const { groups } = this.tracks;
    const { view } = state;
    const last = this.state;
    const changed = !last || String(last.view.tracks) !== String(view.tracks);
    /** @type {(group: Track, level: number) => TrackRow[]} */
    const threadRows = (group, level) => (group.parts.length > 1 ? group.parts.map((track) => ({ track, level })) : []);

    this.state = state;
    if (this.panel.hidden) return;
    if (!force && last && last.figures === state.figures && last.chosen === state.chosen) return;
    for (const group of changed ? groups : []) {
      if (group.parts.some((part) => view.tracks.includes(part.key))) this.unfolded.add(group);
    }
    this.listed = [{ track: this.all, level: 0 }, ...(groups.length === 1 ? threadRows(groups[0], 0) : groups.flatMap(
      (track) => [{ track, level: 0 }, ...(this.unfolded.has(track) ? threadRows(track, 1) : [])]))];
    this.panel.classList.toggle("few-tracks", this.listed.length <= 3 && groups.length === 1);
    this.rows.show(this.listed.length, changed ? this.listed.findIndex(({ track }) => this.isChosen(track)) : -1);
    this.markWindow(view.from, view.to);
  }

  /** @param {Track} track */
  isChosen(track) {
    return this.state !== null && this.state.view.tracks[this.state.view.tracks.length - 1] === track.key;
  }

  /**
   * What all rows share. A busy thread fills its row, unless the average process never did as much.
   * @param {State} state
   */
  measure(state) {
    const width = this.axis.clientWidth;

    return this.lastMeter([state.figures, state.chosen, width], () => {
      const meter = activityMeter(state);
      const all = meter(this.all.threads);
      const leastPeak = Math.min(this.tracks.step, Math.max(...stepSums(all)) / this.tracks.groups.length);
      const height = this.rows.height("--row") - 3;

      return { meter, all, look: { width, height, leastPeak, style: getComputedStyle(this.axis) } };
    });
  }

  /** @param {TrackRow} row */
  row({ track, level }) {
    const state = /** @type {State} */ (this.state);
    const { meter, all, look } = this.measure(state);
    const activity = track === this.all ? all : meter(track.threads);
    const name = button(`track-${track.key}`, (event) => this.chooseTrack(track.key, event), track.label);
    const fold = button(`fold-${track.key}`, () => {
      if (!this.unfolded.delete(track)) this.unfolded.add(track);
      this.show(/** @type {State} */ (this.state), true);
    }, this.unfolded.has(track) ? "▾" : "▸");
    const row = element(
      "tr", `choice level-${level}`,
      element("td", "track", track.parts.length > 1 ? fold : "", name),
      element("td", "activity", drawActivity(activity, this.tracks, look)),
      element("td", "sum", formatSeconds(activity.seconds))
    );

    name.title = track.title;
    fold.className = "fold";
    fold.setAttribute("aria-label", `Threads of ${track.label}`);
    fold.setAttribute("aria-expanded", String(this.unfolded.has(track)));
    row.dataset.key = track.key;
    row.setAttribute("aria-selected", String(state.view.tracks.includes(track.key)));
    return row;
  }

  /**
   * A modifier key adds the track to the choice, or takes it out.
   * @type {(key: string, event: MouseEvent) => void}
   */
  chooseTrack(key, { ctrlKey, metaKey, shiftKey }) {
    const chosen = this.state ? this.state.view.tracks : [];
    const others = chosen.filter((other) => other !== key);

    if (!key) this.go({ tracks: [] });
    else if (ctrlKey || metaKey || shiftKey) this.go({ tracks: chosen.includes(key) ? others : [...chosen, key] });
    else this.go({ tracks: String(chosen) === key ? [] : [key] });
  }

  /**
   * How far across the axis a time is, from 0 to 1.
   * @param {number} seconds
   */
  across(seconds) {
    const { begin, end } = this.tracks;
    return Math.max(0, Math.min(1, (seconds * 1e6 - begin) / (end - begin)));
  }

  /**
   * The time at a place on the screen, in as few digits as tell the pixels apart.
   * @param {number} clientX
   */
  timeAt(clientX) {
    const { left, width } = this.axis.getBoundingClientRect();
    const { begin, end } = this.tracks;
    const seconds = (begin + Math.max(0, Math.min(1, (clientX - left) / width)) * (end - begin)) / 1e6;

    return String(Number(seconds.toFixed(Math.max(0, Math.ceil(-Math.log10((end - begin) / 1e6 / width))))));
  }

  /** @type {(from: string, to: string) => void} */
  markWindow(from, to) {
    this.panel.classList.toggle("windowed", Boolean(from || to));
    this.panel.style.setProperty("--from", `${100 * this.across(Number(from))}%`);
    this.panel.style.setProperty("--to", `${100 * this.across(to ? Number(to) : Infinity)}%`);
  }

  drawAxis() {
    const { begin, end } = this.tracks;
    const least = ((end - begin) / 1e6) * (70 / this.axis.clientWidth);
    const decade = 10 ** Math.floor(Math.log10(least));
    const gap = [1, 2, 5, 10].map((factor) => factor * decade).find((candidate) => candidate >= least);

    this.axis.replaceChildren(end > 0 ? "" : "This profile does not say when its samples were taken.");
    for (let tick = gap ? Math.ceil(begin / 1e6 / gap) : 0; gap && this.across(tick * gap + least / 2) < 1; tick++) {
      const label = element("span", "", `${Number((tick * gap).toPrecision(9))} s`);

      label.style.left = `${100 * this.across(tick * gap)}%`;
      this.axis.append(label);
    }
  }

  /** @param {PointerEvent} down */
  startDrag(down) {
    const cell = /** @type {HTMLElement} */ (down.target).closest(".activity, .sum, #axis");
    const row = cell && cell.closest("tr");
    const listening = new AbortController();
    /** @param {PointerEvent} event */
    const windowTo = ({ clientX }) => {
      const [from, to] = [Math.min, Math.max].map((pick) => this.timeAt(pick(down.clientX, clientX)));
      return this.tracks.end > 0 && Math.abs(clientX - down.clientX) >= SHORTEST_DRAG && from !== to && { from, to };
    };
    /** @param {{from: string, to: string} | false} range */
    const mark = (range) => {
      const { from, to } = range || /** @type {State} */ (this.state).view;
      this.markWindow(from, to);
    };

    if (!row || down.button !== 0) return;
    addEventListener("pointermove", (event) => mark(windowTo(event)), { signal: listening.signal });
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      addEventListener(type, (event) => {
        const range = windowTo(event);

        listening.abort();
        mark(false);
        if (type === "pointercancel") return;
        if (range) this.go(range);
        else if (row.dataset.key !== undefined) this.chooseTrack(row.dataset.key, event);
      }, { signal: listening.signal });
    }
  }
}
