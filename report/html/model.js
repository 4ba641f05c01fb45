// Turns the data that html.c embeds into linked objects: images, functions, arcs and stacks.
/* exported readProfile, arcsOf, markMatches, matchingSeconds */

/**
 * @typedef {object} Data Times are in microseconds. Counts are text, to stay exact past 2^53.
 * @property {string} title
 * @property {string} command
 * @property {string | null} filter
 * @property {string} measure What the times are, such as "CPU time".
 * @property {string[]} warnings
 * @property {boolean} measured
 * @property {number} cpu
 * @property {number} sampled
 * @property {number} overhead
 * @property {number} hits
 * @property {string} calls
 * @property {number} processes
 * @property {number} threads
 * @property {number} fewSamples
 * @property {{label: string, path: string, time: number, executable: boolean,
 *             overhead: boolean}[]} images
 * @property {[name: string, brief: string | null, source: string | null, image: number,
 *             calls: string | null, self: number, selfHits: number, total: number,
 *             totalHits: number, recursiveCalls: string | null, inlined: 0 | 1][]} functions
 * @property {[caller: number, callee: number, calls: string | null, time: number,
 *             hits: number, untimed: 0 | 1][]} arcs
 * @property {[fn: number, parent: number, cut: boolean, time: number, hits: number][]} frames
 */

/**
 * @typedef {{seconds: number, hits: number}} Cost
 * @typedef {{label: string, path: string, seconds: number, overhead: boolean, hue: number}} ProfileImage
 * @typedef {{caller: Fn, callee: Fn, calls: string | null, cost: Cost, untimed: boolean}} Arc
 *
 * @typedef {object} Fn
 * @property {number} index
 * @property {string} name
 * @property {string} brief The name, shortened if it is long and C++.
 * @property {string} searchText
 * @property {string | null} source
 * @property {ProfileImage} image
 * @property {string | null} calls From other functions. Null where none was counted.
 * @property {string | null} recursiveCalls Null where there are none.
 * @property {Cost} self
 * @property {Cost} total
 * @property {boolean} matches Whether the search finds it.
 *
 * @typedef {object} Frame
 * @property {Fn | null} fn Null for the root, and for the parent of cut stacks.
 * @property {Frame | null} parent
 * @property {Frame[]} children Longest first.
 * @property {number} depth
 * @property {number} selfSeconds
 * @property {Cost} total
 *
 * @typedef {{data: Data, images: ProfileImage[], functions: Fn[], root: Frame}} Profile
 */

const HUES = [28, 208, 142, 282, 52, 346, 178, 92, 244, 8];

/** @type {(microseconds: number, hits: number) => Cost} */
const makeCost = (microseconds, hits) => ({ seconds: microseconds / 1e6, hits });

/**
 * The executable has the first hue, the others follow by time, and the runtime is grey.
 * @param {Data} data
 * @returns {ProfileImage[]}
 */
function readImages(data) {
  const byRank = data.images
    .filter((image) => !image.overhead)
    .sort((a, b) => Number(b.executable) - Number(a.executable) || b.time - a.time);
  const hues = new Map(byRank.map((image, rank) => [image, HUES[rank % HUES.length]]));

  return data.images.map((image) => ({
    label: image.label,
    path: image.path,
    seconds: image.time / 1e6,
    overhead: image.overhead,
    hue: hues.get(image) || 0,
  }));
}

/** @type {(fn: Fn | null, parent: Frame | null, self: Cost) => Frame} */
function addFrame(fn, parent, self) {
  const depth = parent ? parent.depth + 1 : 0;
  const frame = { fn, parent, children: [], depth, selfSeconds: self.seconds, total: self };

  if (parent) parent.children.push(frame);
  return frame;
}

/** @type {(data: Data, functions: Fn[]) => Frame} */
function readStacks(data, functions) {
  const root = addFrame(null, null, makeCost(0, 0));
  const cutRoot = data.frames.some(([, , cut]) => cut) ? addFrame(null, root, makeCost(0, 0)) : root;
  /** @type {Frame[]} */
  const frames = [];

  for (const [fn, parent, cut, time, hits] of data.frames) {
    const outermost = cut ? cutRoot : root;
    frames.push(addFrame(functions[fn], frames[parent] || outermost, makeCost(time, hits)));
  }
  // Parents precede their children, so one pass backwards adds up every total.
  for (const frame of [...frames.reverse(), ...new Set([cutRoot, root])]) {
    frame.children.sort((a, b) => b.total.seconds - a.total.seconds);
    if (frame.parent) {
      frame.parent.total.seconds += frame.total.seconds;
      frame.parent.total.hits += frame.total.hits;
    }
  }
  return root;
}

/** @type {(data: Data) => Profile} */
function readProfile(data) {
  const images = readImages(data);
  /** @type {Fn[]} */
  const functions = data.functions.map(
    ([name, brief, source, image, calls, self, selfHits, total, totalHits, recursiveCalls, inlined], index) => ({
      index,
      name,
      brief: `${brief || name}${inlined ? " [inlined]" : ""}`,
      searchText: `${brief || ""}\n${name}`.toLowerCase(),
      source,
      image: images[image],
      calls,
      recursiveCalls,
      self: makeCost(self, selfHits),
      total: makeCost(total, totalHits),
      matches: true,
    })
  );

  return { data, images, functions, root: readStacks(data, functions) };
}

/**
 * The arcs into and out of a function. Picking them out on demand takes a few milliseconds, where
 * making objects of them all would delay the opening of a large page.
 * @type {(profile: Profile, fn: Fn) => Arc[]}
 */
function arcsOf({ data, functions }, fn) {
  return data.arcs
    .filter((arc) => arc[0] === fn.index || arc[1] === fn.index)
    .map(([caller, callee, calls, time, hits, untimed]) => ({
      caller: functions[caller],
      callee: functions[callee],
      calls,
      cost: makeCost(time, hits),
      untimed: untimed === 1,
    }));
}

/**
 * Finds the functions whose name holds the text, in any case. After an "@" may follow an image's
 * label, or the start of one.
 * @type {(profile: Profile, text: string) => void}
 */
function markMatches({ images, functions }, text) {
  const wanted = text.toLowerCase();
  const [name, label] = wanted.split(/@(.*)/);
  const started = label === undefined ? [] : images.filter((image) => image.label.toLowerCase().startsWith(label));
  const exact = started.filter((image) => image.label.length === label.length);
  const chosen = new Set(exact.length > 0 ? exact : started);

  for (const fn of functions) fn.matches = fn.searchText.includes(chosen.has(fn.image) ? name : wanted);
}

/**
 * The time of the stacks that hold a function which the search finds, each counted once.
 * @param {Frame} root
 */
function matchingSeconds(root) {
  const pending = [root];
  let seconds = 0;

  for (let frame = pending.pop(); frame; frame = pending.pop()) {
    if (frame.fn && frame.fn.matches) seconds += frame.total.seconds;
    else frame.children.forEach((child) => pending.push(child));
  }
  return seconds;
}
