// Trees of stacks in flat arrays, and the one way to take inclusive time from them.
/* exported Costs, lookUp, Tree, ROOT_FRAME, CUT_FRAME, NO_FUNCTION */

/** Every tree starts with its root, and with the made-up caller of stacks that were cut short. */
const ROOT_FRAME = 0;
const CUT_FRAME = 1;
const NO_FUNCTION = -1;

/**
 * What a table has at each of some indexes, or -1 for an index of -1.
 * @type {(indexes: Int32Array, table: ArrayLike<number>) => Int32Array}
 */
function lookUp(indexes, table) {
  return indexes.map((index) => (index < 0 ? -1 : table[index]));
}

/** A cost for each of some numbered things. */
class Costs {
  /** @param {number} count */
  constructor(count) {
    this.microseconds = new Float64Array(count);
    this.hits = new Float64Array(count);
  }

  /** @type {(index: number, microseconds: number, hits: number) => void} */
  add(index, microseconds, hits) {
    this.microseconds[index] += microseconds;
    this.hits[index] += hits;
  }

  /** @type {(index: number, microseconds: number, hits: number) => void} */
  set(index, microseconds, hits) {
    this.microseconds[index] = microseconds;
    this.hits[index] = hits;
  }

  /** @type {(index: number, other: Costs, from: number) => void} */
  addFrom(index, other, from) {
    this.add(index, other.microseconds[from], other.hits[from]);
  }

  /** @param {number} index */
  has(index) {
    return this.microseconds[index] > 0 || this.hits[index] > 0;
  }

  /** @type {(index: number) => Cost} */
  at(index) {
    return { seconds: this.microseconds[index] / 1e6, hits: Math.round(this.hits[index]) };
  }
}

/** A parent precedes its children. */
class Tree {
  /** @param {number} capacity Not counting the first two frames. */
  constructor(capacity) {
    const column = () => new Int32Array(capacity + 2).fill(-1);

    this.count = 1;
    this.fn = column();
    this.parent = column();
    this.firstChild = column();
    this.nextSibling = column();
    this.add(ROOT_FRAME, NO_FUNCTION);
  }

  /** @type {(parent: number, fn: number) => number} */
  add(parent, fn) {
    const frame = this.count++;

    this.fn[frame] = fn;
    this.parent[frame] = parent;
    this.nextSibling[frame] = this.firstChild[parent];
    this.firstChild[parent] = frame;
    return frame;
  }

  /** @param {Costs} self By frame. */
  totals(self) {
    const totals = new Costs(this.count);

    for (let frame = this.count - 1; frame >= 0; frame--) {
      totals.addFrom(frame, self, frame);
      if (frame > ROOT_FRAME) totals.addFrom(this.parent[frame], totals, frame);
    }
    return totals;
  }

  /**
   * By key: the cost of the stacks that hold a frame with that key, each counted once however often
   * recursion repeats it.
   * @param {Costs} totals By frame.
   * @param {Int32Array} keys By frame; -1 for none.
   * @param {number} keyCount
   */
  inclusive(totals, keys, keyCount) {
    const sums = new Costs(keyCount);
    const open = new Int32Array(keyCount);

    for (let frame = this.firstChild[ROOT_FRAME]; frame > ROOT_FRAME; ) {
      if (keys[frame] >= 0 && open[keys[frame]]++ === 0) sums.addFrom(keys[frame], totals, frame);

      let next = totals.has(frame) ? this.firstChild[frame] : -1;
      for (; next < 0 && frame > ROOT_FRAME; frame = this.parent[frame]) {
        if (keys[frame] >= 0) open[keys[frame]]--;
        next = this.nextSibling[frame];
      }
      frame = next;
    }
    return sums;
  }

  /**
   * By frame: 1 if it or one of its callers is of a marked function.
   * @param {Uint8Array} marked By function.
   */
  below(marked) {
    const below = new Uint8Array(this.count);

    for (let frame = CUT_FRAME + 1; frame < this.count; frame++) {
      below[frame] = below[this.parent[frame]] | marked[this.fn[frame]];
    }
    return below;
  }
}
