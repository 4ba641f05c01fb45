// The paths of calls that a flame graph draws: from the outermost function inwards or, inverted, from
// the innermost outwards. One path may go on in as many ways as there are functions, so only those
// that are drawn or asked for become objects.
/* global CUT_FRAME, markOne, NO_FUNCTION, ROOT_FRAME */
/* exported costOfFrames, Path, rootPath */

/**
 * @typedef {object} PathSource
 * @property {Profile} profile
 * @property {Figures} figures
 * @property {boolean} inverted
 * @property {Float64Array} widths By frame. In a diff, of both sides together, so that what is new and
 *   what is gone both have a bar.
 * @property {Float64Array} sums Working space, all 0 between uses. By function, after a place for cut stacks.
 *
 * @typedef {{paths: Path[], others: number, othersWidth: number}} Branches The paths come widest first.
 */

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

/**
 * A step of a path in the address. It outlives a rebuild, as an index would not.
 * @param {Fn | null | undefined} fn
 */
function stepHash(fn) {
  const key = fn ? fn.key : "";
  let hash = 0;

  for (let at = 0; at < key.length; at++) hash = Math.imul(hash ^ key.charCodeAt(at), 0x01000193);
  return hash >>> 0;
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
    this.width = 0;
    /** @type {Map<number, Path>} The continuations that were made, by function. */
    this.known = new Map();
  }

  /** @param {Side} side */
  cost({ times }) {
    return costOfFrames(this.source.inverted ? times.frameSelf : times.frameTotal, this.frames);
  }

  /** @type {(frame: number, next: number) => void} */
  add(frame, next) {
    this.frames.push(frame);
    this.next.push(next);
    this.width += this.source.widths[frame];
  }

  /** For each way on: the frame that has its time, and the frame that is its next step. */
  waysOn() {
    const { figures: { stacks: { tree } }, inverted, widths } = this.source;
    const frames = [];

    if (inverted) return [this.frames, this.next];
    for (let frame = tree.firstChild[this.frames[0]]; frame >= 0; frame = tree.nextSibling[frame]) {
      if (widths[frame] > 0) frames.push(frame);
    }
    return [frames, frames];
  }

  /**
   * The continuations that are wanted, and how much the others come to.
   * @param {(fn: number, width: number) => boolean} isWanted
   * @returns {Branches}
   */
  branches(isWanted) {
    const { profile, figures: { stacks: { tree } }, widths, sums } = this.source;
    const [frames, steps] = this.waysOn();
    /** @type {Branches} */
    const branches = { paths: [], others: 0, othersWidth: 0 };
    /** @type {Map<number, Path>} */
    const made = new Map();

    for (let at = 0; at < steps.length; at++) {
      if (steps[at] !== ROOT_FRAME) sums[tree.fn[steps[at]] + 1] += widths[frames[at]];
    }
    for (let at = 0; at < steps.length; at++) {
      const fn = tree.fn[steps[at]];
      const width = sums[fn + 1];

      if (steps[at] === ROOT_FRAME) continue;
      sums[fn + 1] = 0;
      if (width > 0 && isWanted(fn, width)) {
        const path = this.known.get(fn) || new Path(this.source, this, profile.functions[fn] || null);

        if (path.width === 0) made.set(fn, path);
        this.known.set(fn, path);
        branches.paths.push(path);
      } else if (width > 0) {
        branches.others++;
        branches.othersWidth += width;
      }
      made.get(fn)?.add(frames[at], tree.parent[steps[at]]);
    }
    branches.paths.sort((a, b) => b.width - a.width);
    return branches;
  }

  /** @type {(fn: number) => Path | undefined} */
  child(fn) {
    return this.known.get(fn) || this.branches((other) => other === fn).paths[0];
  }

  /** What the address calls it. */
  get key() {
    const steps = [];

    for (let path = /** @type {Path} */ (this); path.parent; path = path.parent) steps.push(stepHash(path.fn));
    return steps.reverse().map((hash) => hash.toString(36)).join(".");
  }

  /**
   * The path with this key, or as much of it as the filters have left.
   * @param {string} key
   */
  follow(key) {
    const { functions } = this.source.profile;
    let path = /** @type {Path} */ (this);

    for (const hash of key ? key.split(".").map((step) => parseInt(step, 36)) : []) {
      path = [...path.known.values()].find(({ fn }) => stepHash(fn) === hash) ||
        path.branches((fn) => stepHash(functions[fn]) === hash).paths[0] || path;
    }
    return path;
  }

  /**
   * From the root: the widest path that ends in a function, or if inverted a wide one. Null if there is none.
   * @param {Fn} fn
   */
  find(fn) {
    const { profile, figures: { stacks: { tree } }, inverted, widths } = this.source;
    const own = inverted && this.child(fn.index);
    const steps = [];
    let widest = -1;

    if (own) return own;
    const below = inverted && tree.below(markOne(profile, fn));
    for (let frame = CUT_FRAME + 1; frame < tree.count; frame++) {
      const fits = below ? below[frame] : tree.fn[frame] === fn.index;
      if (fits && widths[frame] > (widest < 0 ? 0 : widths[widest])) widest = frame;
    }
    for (let frame = widest; frame > ROOT_FRAME; frame = tree.parent[frame]) {
      steps.push(tree.fn[frame]);
      if (inverted && tree.fn[frame] === fn.index) break;
    }
    if (widest < 0) return null;
    return (inverted ? steps : steps.reverse()).reduce(
      (path, step) => path.child(step) || path, /** @type {Path} */ (this));
  }

  /**
   * The frames that end this path's stacks in the marked functions themselves, and in them or what they
   * call. The callers above a zoom do not count.
   * @param {Uint8Array} marked
   */
  framesOf(marked) {
    const { figures: { stacks: { tree } }, inverted } = this.source;
    const [top] = this.frames;
    const within = new Uint8Array(tree.count);
    const below = inverted ? tree.below(marked) : new Uint8Array(tree.count);
    /** @type {{self: number[], total: number[]}} */
    const frames = { self: [], total: [] };

    for (const frame of this.frames) within[frame] = 1;
    for (let frame = top; frame < tree.count; frame++) {
      if (!inverted && frame > top) within[frame] = within[tree.parent[frame]];
      if (!within[frame] || tree.fn[frame] === NO_FUNCTION) continue;
      if (!inverted) below[frame] = below[tree.parent[frame]] | marked[tree.fn[frame]];
      if (below[frame]) frames.total.push(frame);
      if (marked[tree.fn[frame]]) frames.self.push(frame);
    }
    return frames;
  }
}

/** @type {(profile: Profile, figures: Figures, inverted: boolean) => Path} */
function rootPath(profile, figures, inverted) {
  const widths = figures.sides.map(({ times }) => times[inverted ? "frameSelf" : "frameTotal"].microseconds)
    .reduce((old, now) => old.map((width, frame) => width + now[frame]));
  const sums = new Float64Array(profile.functions.length + 1);
  const root = new Path({ profile, figures, inverted, widths, sums }, null, null);

  if (!inverted) root.add(ROOT_FRAME, ROOT_FRAME);
  for (let frame = CUT_FRAME + 1; inverted && frame < widths.length; frame++) {
    if (widths[frame] > 0) root.add(frame, frame);
  }
  return root;
}
