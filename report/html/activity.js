// What a track did in each step of the run, and the picture of that.
/* global FIRST_WAIT_KIND, HUES, measureOf, prepareCanvas, SAMPLE_FIELDS, sliceWeigher */
/* exported activityMeter, drawActivity, stepSums */

/** A step has a layer for each image's colour, and then these. */
const WAITING_LAYER = HUES.length;
const CHOSEN_LAYER = WAITING_LAYER + 1;
const LAYERS = CHOSEN_LAYER + 1;
const CHOSEN_STRIP = 3;

/**
 * @typedef {object} Activity
 * @property {Float64Array} steps Microseconds, by step and then layer.
 * @property {number} seconds Within the view's window.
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
function activityMeter({ profile: { data, functions, tracks }, figures, view, chosen }) {
  const { lines, charged } = figures.stacks;
  const inChosen = lines.below(figures.shown.map((_, fn) => Number(chosen !== null && fn === chosen.index)));
  const colours = charged.map((line) => (line < 0 ? -1 : functions[lines.fn[line]].image.colour));
  const { kinds } = measureOf(data, view);
  const weigh = sliceWeigher(data, view);
  const { first, count } = stepsOf(tracks);
  const layers = new Float64Array(LAYERS);

  /** @type {(slice: Slice) => number} */
  function fillLayers([, kind, , , samples]) {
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
    const activity = { steps: new Float64Array(count * LAYERS), seconds: 0 };

    for (const slice of threads.flatMap((thread) => tracks.slices[thread])) {
      const [, kind, begin, end] = slice;

      if (!((kinds >> kind) & 1)) continue;
      activity.seconds += (fillLayers(slice) * weigh(slice)) / 1e6;
      for (let step = Math.floor(begin / tracks.step); end > 0 && step * tracks.step < end; step++) {
        const share = (Math.min(end, (step + 1) * tracks.step) - Math.max(begin, step * tracks.step)) / (end - begin);

        for (let layer = 0; layer < LAYERS; layer++) {
          activity.steps[(step - first) * LAYERS + layer] += share * layers[layer];
        }
      }
    }
    return activity;
  };
}

/** @param {Activity} activity */
function stepSums({ steps }) {
  return Array.from({ length: steps.length / LAYERS }, (_, step) =>
    steps.subarray(step * LAYERS, step * LAYERS + CHOSEN_LAYER).reduce((sum, time) => sum + time));
}

/**
 * Full height is the track's peak, but at least `leastPeak`, so that a quiet track looks quiet. A strip
 * below shows where the chosen function was on the stack.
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
  const scale = floor / Math.max(leastPeak, ...sums);
  const pixelsPerMicrosecond = width / (tracks.end - tracks.begin);
  const outline = style.getPropertyValue("--outline");
  /** @param {number} step */
  const edge = (step) => Math.round(((first + step) * tracks.step - tracks.begin) * pixelsPerMicrosecond);

  sums.forEach((sum, step) => {
    const [left, right] = [edge(step), edge(step + 1)];
    let top = floor;

    context.globalAlpha = 1;
    colours.forEach((colour, layer) => {
      const tall = steps[step * LAYERS + layer] * scale;

      if (tall === 0) return;
      context.fillStyle = colour;
      context.fillRect(left, (top -= tall), right - left, tall);
    });
    context.globalAlpha = sum > 0 ? steps[step * LAYERS + CHOSEN_LAYER] / sum : 0;
    context.fillStyle = outline;
    context.fillRect(left, floor + 1, right - left, CHOSEN_STRIP);
  });
  return canvas;
}
