// What a track did in each step of the run, and the picture of that.
/* global FIRST_WAIT_KIND, HUES, markOne, measureOf, prepareCanvas, SAMPLE_FIELDS */
/* exported activityMeter, drawActivity, stepSums */

/** A step has a layer for each image's colour, and then these. */
const WAITING_LAYER = HUES.length;
const CHOSEN_LAYER = WAITING_LAYER + 1;
const LAYERS = CHOSEN_LAYER + 1;
const CHOSEN_STRIP = 3;

/**
 * @typedef {object} Activity
 * @property {Float64Array} steps Microseconds, by step and then layer.
 * @property {Slice[]} slices Those of the view's measure.
 * @property {number[]} times Of each of them, whatever the view's window.
 * @property {number} capacity The time that the track's threads have in a step.
 */

/**
 * Steps lie on multiples of one length, as a single process's windows do.
 * @param {Tracks} tracks
 */
function stepsOf({ begin, end, step }) {
  const first = end > 0 ? Math.floor(begin / step) : 0;
  return { first, count: end > 0 ? Math.ceil(end / step) - first : 0 };
}

/** @type {(state: State) => (threads: number[]) => Activity} */
function activityMeter({ profile, figures, view, chosen }) {
  const { data, functions, tracks } = profile;
  const { lines, charged } = figures.stacks;
  const inChosen = lines.below(markOne(profile, chosen));
  const colours = charged.map((line) => (line < 0 ? -1 : functions[lines.fn[line]].image.colour));
  const { kinds } = measureOf(data, view);
  const { first, count } = stepsOf(tracks);
  const layers = new Float64Array(LAYERS);

  /** @type {(kind: number, samples: number[]) => number} */
  function fillLayers(kind, samples) {
    let sum = 0;

    layers.fill(0);
    for (let at = 0; at < samples.length; at += SAMPLE_FIELDS) {
      if (colours[samples[at]] < 0) continue;
      sum += samples[at + 1];
      layers[kind >= FIRST_WAIT_KIND ? WAITING_LAYER : colours[samples[at]]] += samples[at + 1];
      if (inChosen[charged[samples[at]]]) layers[CHOSEN_LAYER] += samples[at + 1];
    }
    return sum;
  }

  return (threads) => {
    const steps = new Float64Array(count * LAYERS);
    const slices = threads.flatMap((thread) => tracks.slices[thread].filter((slice) => (kinds >> slice[1]) & 1));
    const times = slices.map((slice) => {
      const [begin, end, time] = [slice[2], slice[3], fillLayers(slice[1], slice[4])];

      for (let step = Math.floor(begin / tracks.step); end > 0 && step * tracks.step < end; step++) {
        const share = (Math.min(end, (step + 1) * tracks.step) - Math.max(begin, step * tracks.step)) / (end - begin);

        for (let layer = 0; layer < LAYERS; layer++) steps[(step - first) * LAYERS + layer] += share * layers[layer];
      }
      return time;
    });
    const size = threads.reduce((sum, thread) => sum + data.threads[thread].count, 0);

    return { steps, slices, times, capacity: size * tracks.step };
  };
}

/** @param {Activity} activity */
function stepSums({ steps }) {
  return Array.from({ length: steps.length / LAYERS }, (_, step) =>
    steps.subarray(step * LAYERS, step * LAYERS + CHOSEN_LAYER).reduce((sum, time) => sum + time));
}

/**
 * Full height is the track's peak, but at least `leastPeak`, so that a quiet track looks quiet. Waits
 * are recorded in lumps, so a step may hold more than there was time for; it is then merely full. A
 * strip below shows where the chosen function was on the stack.
 * @param {Activity} activity
 * @param {Tracks} tracks
 * @param {{width: number, height: number, leastPeak: number, style: CSSStyleDeclaration}} look
 */
function drawActivity(activity, tracks, { width, height, leastPeak, style }) {
  const { steps } = activity;
  const canvas = document.createElement("canvas");
  const context = prepareCanvas(canvas, width, height);
  const { first } = stepsOf(tracks);
  const colours = [
    ...HUES.map((hue) => `hsl(${hue} 60% ${style.getPropertyValue("--swatch-lightness")})`),
    style.getPropertyValue("--waiting"),
  ];
  const sums = stepSums(activity);
  const floor = height - CHOSEN_STRIP - 1;
  const full = Math.max(leastPeak, Math.min(activity.capacity, Math.max(...sums)));
  const pixelsPerMicrosecond = width / (tracks.end - tracks.begin);
  const edges = Array.from({ length: sums.length + 1 }, (_, step) =>
    Math.round(((first + step) * tracks.step - tracks.begin) * pixelsPerMicrosecond));
  const tops = sums.map(() => floor);

  colours.forEach((colour, layer) => {
    context.fillStyle = colour;
    sums.forEach((sum, step) => {
      const tall = (steps[step * LAYERS + layer] * floor) / Math.max(full, sum);
      if (tall > 0) context.fillRect(edges[step], (tops[step] -= tall), edges[step + 1] - edges[step], tall);
    });
  });
  context.fillStyle = style.getPropertyValue("--outline");
  sums.forEach((sum, step) => {
    if (steps[step * LAYERS + CHOSEN_LAYER] === 0) return;
    context.globalAlpha = Math.min(1, steps[step * LAYERS + CHOSEN_LAYER] / sum);
    context.fillRect(edges[step], floor + 1, edges[step + 1] - edges[step], CHOSEN_STRIP);
  });
  return canvas;
}
