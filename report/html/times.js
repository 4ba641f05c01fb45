// Adds up the samples that a view chooses, by line, by frame and by function.
/* global Costs, ROOT_FRAME, SAMPLE_FIELDS */
/* exported measureOf, sliceWeigher, addUpTimes */

/**
 * @typedef {object} Times
 * @property {Costs} lineSelf By frame of the tree of lines.
 * @property {Costs} frameSelf By frame of the tree of functions.
 * @property {Costs} frameTotal
 * @property {Costs} self By function.
 * @property {Costs} total
 * @property {Cost} whole
 * @property {Estimate | null} estimate
 */

/** @type {(data: Data, view: View) => Measure} */
function measureOf({ measures }, view) {
  return measures.find((measure) => measure.name === view.measure) || measures[0];
}

/**
 * How much of a slice is of the view's measure and within its window.
 * @type {(data: Data, view: View) => (slice: Slice) => number}
 */
function sliceWeigher(data, view) {
  const { kinds } = measureOf(data, view);
  const from = Number(view.from) * 1e6;
  const to = view.to ? Number(view.to) * 1e6 : Infinity;

  return ([, kind, begin, end]) => {
    if (!((kinds >> kind) & 1)) return 0;
    if (!view.from && !view.to) return 1;
    return end > begin ? Math.max(0, Math.min(end, to) - Math.max(begin, from)) / (end - begin) : 0;
  };
}

/** @type {(estimate: Estimate) => {self: Costs, total: Costs}} */
function estimatedCosts({ functions }) {
  const count = functions.length / 4;
  const [self, total] = [new Costs(count), new Costs(count)];

  for (let fn = 0; fn < count; fn++) {
    self.add(fn, functions[4 * fn], functions[4 * fn + 1]);
    total.add(fn, functions[4 * fn + 2], functions[4 * fn + 3]);
  }
  return { self, total };
}

/** @type {(stacks: Stacks, frameSelf: Costs, frameTotal: Costs) => {self: Costs, total: Costs}} */
function measuredCosts({ tree, hidden }, frameSelf, frameTotal) {
  const self = new Costs(hidden.length);

  for (let frame = 0; frame < tree.count; frame++) {
    if (tree.fn[frame] >= 0) self.addFrom(tree.fn[frame], frameSelf, frame);
  }
  return { self, total: tree.inclusive(frameTotal, tree.fn, hidden.length) };
}

/**
 * @param {Data} data
 * @param {Stacks} stacks
 * @param {View} view
 * @param {Set<number> | null} threads
 * @param {Estimate | null} estimate
 * @returns {Times}
 */
function addUpTimes(data, stacks, view, threads, estimate) {
  const { lines, tree, frameOf, charged } = stacks;
  const weigh = sliceWeigher(data, view);
  const lineSelf = new Costs(lines.count);
  const frameSelf = new Costs(tree.count);

  for (const slice of data.slices) {
    const share = !threads || threads.has(slice[0]) ? weigh(slice) : 0;
    const samples = slice[4];

    for (let at = 0; share > 0 && at < samples.length; at += SAMPLE_FIELDS) {
      const line = charged[samples[at]];
      if (line >= 0) lineSelf.add(line, share * samples[at + 1], share * samples[at + 2]);
    }
  }
  for (let line = 0; line < lines.count; line++) frameSelf.addFrom(frameOf[line], lineSelf, line);

  const frameTotal = tree.totals(frameSelf);
  const costs = estimate ? estimatedCosts(estimate) : measuredCosts(stacks, frameSelf, frameTotal);
  return { lineSelf, frameSelf, frameTotal, ...costs, whole: frameTotal.at(ROOT_FRAME), estimate };
}
