// How evenly time is spread over ranks, processes or threads: in all, and function by function.
/* global chosenThreads, Costs, markOne, SAMPLE_FIELDS, sliceWeigher */
/* exported membersOf, sharesOf, spreadOver, sizeOf, withoutIdle */

/**
 * @typedef {object} Spread Of self time.
 * @property {Fn | null} fn Null for all functions together.
 * @property {Cost} least
 * @property {Cost} most
 * @property {Cost} sum
 * @property {Track} busiest
 *
 * @typedef {{track: Track, seconds: number, chosenSeconds: number}} Share
 */

/** A thread with less than this share of the busiest one's time is left out. */
const LEAST_THREAD_SHARE = 0.01;

/** @param {Track} track */
const sizeOf = (track) => track.size || 1;

/**
 * The chosen ranks or processes, and their threads. Where there are ranks, the launcher is left out.
 * @type {(state: State) => {groups: Track[], threads: Track[]}}
 */
function membersOf({ profile: { tracks }, view }) {
  const chosen = chosenThreads(tracks, view);
  /** @param {Track} track */
  const narrow = (track) => ({ ...track, threads: track.threads.filter((thread) => !chosen || chosen.has(thread)) });
  const all = tracks.groups.map(narrow).filter((group) => group.threads.length > 0);
  const groups = all.some((group) => group.ranked) ? all.filter((group) => group.ranked) : all;

  return { groups, threads: groups.flatMap((group) => group.parts.map(narrow)).filter((part) => part.threads.length) };
}

/**
 * Visits a track's samples, as the view has them. A line is a frame of the tree of lines.
 * @type {(state: State, track: Track, visit: (line: number, time: number, hits: number) => void) => void}
 */
function visitSamples({ profile: { data, tracks }, figures: { stacks: { charged } }, view }, track, visit) {
  const weigh = sliceWeigher(data, view);

  for (const thread of track.threads) {
    for (const slice of tracks.slices[thread]) {
      const share = weigh(slice);
      const samples = slice[4];

      for (let at = 0; share > 0 && at < samples.length; at += SAMPLE_FIELDS) {
        const line = charged[samples[at]];
        if (line >= 0 && samples[at + 1] > 0) visit(line, share * samples[at + 1], share * samples[at + 2]);
      }
    }
  }
}

/** @type {(state: State, members: Track[]) => Share[]} */
function sharesOf(state, members) {
  const inChosen = state.figures.stacks.lines.below(markOne(state.profile, state.chosen));

  return members.map((track) => {
    const times = new Float64Array(2);

    visitSamples(state, track, (line, time) => (times[inChosen[line]] += time));
    const [elsewhere, chosenSeconds] = times.map((time) => time / 1e6 / sizeOf(track));
    return { track, seconds: elsewhere + chosenSeconds, chosenSeconds };
  });
}

/** @param {Share[]} shares */
function withoutIdle(shares) {
  const most = shares.reduce((largest, share) => Math.max(largest, share.seconds), 0);
  return shares.filter((share) => share.seconds > LEAST_THREAD_SHARE * most);
}

/**
 * The spreads with the largest parts, so that of all functions is the first.
 * @type {(state: State, members: Track[], count: number) => Spread[]}
 */
function spreadOver(state, members, count) {
  const { profile: { functions }, figures: { stacks: { lines } } } = state;
  const all = functions.length;
  const [own, least, most, sum] = Array.from({ length: 4 }, () => new Costs(all + 1));
  const [busiest, takers] = [new Int32Array(all + 1), new Int32Array(all + 1)];
  /** @type {number[]} */
  const found = [];

  members.forEach((track, member) => {
    const met = [all];

    visitSamples(state, track, (line, time, hits) => {
      if (!own.has(lines.fn[line])) met.push(lines.fn[line]);
      own.add(lines.fn[line], time, hits);
      own.add(all, time, hits);
    });
    for (const fn of met) {
      const each = own.microseconds[fn] / sizeOf(track);
      const first = takers[fn]++ === 0;

      if (first) found.push(fn);
      if (first || each < least.microseconds[fn]) least.set(fn, each, own.hits[fn]);
      if (first || each > most.microseconds[fn]) {
        most.set(fn, each, own.hits[fn]);
        busiest[fn] = member;
      }
      sum.addFrom(fn, own, fn);
      own.set(fn, 0, 0);
    }
  });
  return found.sort((a, b) => most.microseconds[b] - most.microseconds[a]).slice(0, count).map((fn) => ({
    fn: functions[fn] || null,
    least: takers[fn] < members.length ? { seconds: 0, hits: 0 } : least.at(fn),
    most: most.at(fn),
    sum: sum.at(fn),
    busiest: members[busiest[fn]],
  }));
}
