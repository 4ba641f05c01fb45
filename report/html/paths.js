// The paths of calls that a flame graph draws: from the outermost function inwards or, inverted, from
// the innermost outwards. A path's continuations are worked out only when they are looked at.
/* global CUT_FRAME, ROOT_FRAME */
/* exported Path, rootPath */

/** @typedef {{profile: Profile, figures: Figures, inverted: boolean}} PathSource */

/** @type {(costs: Costs, frames: number[]) => Cost} */
function costOfFrames(costs, frames) {
  let microseconds = 0;
  let hits = 0;

  for (const frame of frames) {
    microseconds += costs.microseconds[frame];
    hits += costs.hits[frame];
  }
  return { seconds: microseconds / 1e6, hits: Math.round(hits) };
}

class Path {
  /**
   * @param {PathSource} source
   * @param {Path | null} parent
   * @param {Fn | null} fn Null for the root, and for the caller of cut stacks.
   */
  constructor(source, parent, fn) {
    this.source = source;
    this.parent = parent;
    this.fn = fn;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    /** @type {number[]} Its frame or, inverted, those in which its stacks end. */
    this.frames = [];
    /** @type {number[]} Inverted: the frame of each of those stacks that comes next. */
    this.next = [];
    /** In a diff, of both sides together, so that what is new and what is gone both have a bar. */
    this.width = 0;
    /** @type {Path[] | null} */
    this.known = null;
  }

  /** @param {Side} side */
  cost({ times }) {
    return costOfFrames(this.source.inverted ? times.frameSelf : times.frameTotal, this.frames);
  }

  /** @param {number} frame */
  widthOf(frame) {
    const costs = this.source.inverted ? "frameSelf" : "frameTotal";
    let width = 0;

    for (const { times } of this.source.figures.sides) width += times[costs].microseconds[frame];
    return width;
  }

  /** @type {(frame: number, next: number) => void} */
  add(frame, next) {
    this.frames.push(frame);
    this.next.push(next);
    this.width += this.widthOf(frame);
  }

  /** Widest first. */
  get children() {
    const { profile, figures, inverted } = this.source;
    const { tree } = figures.stacks;
    /** @type {Map<number, Path>} */
    const children = new Map();
    /** @type {(step: number, frame: number) => void} */
    const extend = (step, frame) => {
      const fn = tree.fn[step];
      const child = children.get(fn) || new Path(this.source, this, profile.functions[fn] || null);

      child.add(frame, tree.parent[step]);
      children.set(fn, child);
    };

    if (this.known) return this.known;
    if (inverted) {
      this.next.forEach((step, at) => step !== ROOT_FRAME && extend(step, this.frames[at]));
    } else {
      for (let frame = tree.firstChild[this.frames[0]]; frame >= 0; frame = tree.nextSibling[frame]) {
        if (this.widthOf(frame) > 0) extend(frame, frame);
      }
    }
    this.known = [...children.values()].sort((a, b) => b.width - a.width);
    return this.known;
  }

  /** A short hash, which outlives a rebuild as an index would not. */
  get step() {
    let hash = 0;

    for (const letter of this.fn ? this.fn.key : "") hash = Math.imul(hash ^ letter.charCodeAt(0), 0x01000193);
    return (hash >>> 0).toString(36);
  }

  /** What the address calls it. */
  get key() {
    const steps = [];

    for (let path = /** @type {Path} */ (this); path.parent; path = path.parent) steps.push(path.step);
    return steps.reverse().join(".");
  }

  /**
   * The path with this key, or as much of it as the filters have left.
   * @param {string} key
   */
  follow(key) {
    let path = /** @type {Path} */ (this);

    for (const step of key ? key.split(".") : []) path = path.children.find((child) => child.step === step) || path;
    return path;
  }

  /**
   * From the root: the widest path that ends in a function, or if inverted a wide one. Null if there is none.
   * @param {Fn} fn
   */
  find(fn) {
    const { figures, inverted } = this.source;
    const { tree } = figures.stacks;
    const own = inverted && this.children.find((child) => child.fn === fn);
    const below = inverted && tree.below(figures.shown.map((_, index) => Number(index === fn.index)));
    const steps = [];
    let widest = -1;

    if (own) return own;
    for (let frame = CUT_FRAME + 1; frame < tree.count; frame++) {
      const fits = below ? below[frame] : tree.fn[frame] === fn.index;
      if (fits && this.widthOf(frame) > (widest < 0 ? 0 : this.widthOf(widest))) widest = frame;
    }
    for (let frame = widest; frame > ROOT_FRAME; frame = tree.parent[frame]) {
      steps.push(this.source.profile.functions[tree.fn[frame]] || null);
      if (inverted && tree.fn[frame] === fn.index) break;
    }
    if (widest < 0) return null;
    return (inverted ? steps : steps.reverse()).reduce(
      (path, step) => path.children.find((child) => child.fn === step) || path, /** @type {Path} */ (this));
  }

  /**
   * The part of this path's time, on the new side, that is in the marked functions themselves, and
   * with what they call. The callers above a zoom do not count.
   * @param {Uint8Array} marked
   */
  shareOf(marked) {
    const { figures: { stacks: { tree }, now }, inverted } = this.source;
    const [top] = this.frames;
    const within = new Uint8Array(tree.count);
    const below = inverted ? tree.below(marked) : new Uint8Array(tree.count);

    for (const frame of this.frames) within[frame] = 1;
    for (let frame = top; !inverted && frame < tree.count; frame++) {
      if (frame > top) within[frame] = within[tree.parent[frame]];
      if (within[frame]) below[frame] = below[tree.parent[frame]] | marked[tree.fn[frame]];
    }
    const frames = [];
    for (let frame = 0; frame < tree.count; frame++) if (within[frame] && below[frame]) frames.push(frame);
    return {
      self: costOfFrames(now.times.frameSelf, frames.filter((frame) => marked[tree.fn[frame]])),
      total: costOfFrames(now.times.frameSelf, frames),
    };
  }
}

/** @param {PathSource} source */
function rootPath(source) {
  const root = new Path(source, null, null);

  if (!source.inverted) root.add(ROOT_FRAME, ROOT_FRAME);
  for (let frame = CUT_FRAME + 1; source.inverted && frame < source.figures.stacks.tree.count; frame++) {
    if (root.widthOf(frame) > 0) root.add(frame, frame);
  }
  return root;
}
