// Adds up the samples that a view chooses, by line, by frame and by function.
/* global Costs, ROOT_FRAME, SAMPLE_FIELDS */
/* exported measureOf, weighSlices, addSamples, addUpTimes */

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
 * How much of each slice is of the view's measure and within its window.
 * @type {(data: Data, view: View) => Float64Array}
 */
function weighSlices(data, view) {
  const { kinds } = measureOf(data, view);
  const from = Number(view.from) * 1e6;
  const to = view.to ? Number(view.to) * 1e6 : Infinity;
  const windowed = Boolean(view.from || view.to);
  const weights = new Float64Array(data.slices.length);

  for (let index = 0; index < weights.length; index++) {
    const { 1: kind, 2: begin, 3: end } = data.slices[index];
    const share = end > begin ? Math.max(0, Math.min(end, to) - Math.max(begin, from)) / (end - begin) : 0;

    weights[index] = ((kinds >> kind) & 1) * (windowed ? share : 1);
  }
  return weights;
}

/**
 * Adds some slices' samples to the costs of their keys.
 * @param {Data} data
 * @param {number[]} slices
 * @param {Float64Array} weights
 * @param {Int32Array} keys By frame of the data; -1 for none.
 * @param {Costs} costs
 * @returns {number[]} The keys that had no cost before.
 */
function addSamples(data, slices, weights, keys, { microseconds, hits }) {
  const met = [];

  for (const index of slices) {
    const weight = weights[index];
    const samples = data.slices[index][4];

    for (let at = 0; weight > 0 && at < samples.length; at += SAMPLE_FIELDS) {
      const key = keys[samples[at]];

      if (key < 0) continue;
      if (microseconds[key] === 0 && samples[at + 1] > 0) met.push(key);
      microseconds[key] += weight * samples[at + 1];
      hits[key] += weight * samples[at + 2];
    }
  }
  return met;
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
 * @param {Float64Array} weights
 * @param {Set<number> | null} threads
 * @param {Estimate | null} estimate
 * @returns {Times}
 */
function addUpTimes(data, stacks, weights, threads, estimate) {
  const { lines, tree, frameOf, charged } = stacks;
  const lineSelf = new Costs(lines.count);
  const frameSelf = new Costs(tree.count);
  const slices = data.slices.map((_, index) => index).filter((index) => !threads || threads.has(data.slices[index][0]));

  addSamples(data, slices, weights, charged, lineSelf);
  for (let line = 0; line < lines.count; line++) frameSelf.addFrom(frameOf[line], lineSelf, line);

  const frameTotal = tree.totals(frameSelf);
  const costs = estimate ? estimatedCosts(estimate) : measuredCosts(stacks, frameSelf, frameTotal);
  return { lineSelf, frameSelf, frameTotal, ...costs, whole: frameTotal.at(ROOT_FRAME), estimate };
}
