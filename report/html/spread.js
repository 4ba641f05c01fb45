// How evenly time is spread over ranks, processes or threads: in all, and function by function.
/* global chosenThreads, Costs, SAMPLE_FIELDS, sliceWeigher */
/* exported membersOf, spreadOver, sizeOf, withoutIdle */

/**
 * @typedef {object} Spread Of self time.
 * @property {Fn | null} fn Null for all functions together.
 * @property {number} members How many have added to it.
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

/** @type {(spread: Spread | undefined, fn: Fn | null, member: Track, cost: Cost) => Spread} */
function addToSpread(spread, fn, member, cost) {
  const each = { seconds: cost.seconds / sizeOf(member), hits: cost.hits };

  if (!spread) return { fn, members: 1, least: each, most: each, sum: cost, busiest: member };
  if (each.seconds < spread.least.seconds) spread.least = each;
  if (each.seconds > spread.most.seconds) Object.assign(spread, { most: each, busiest: member });
  spread.members++;
  spread.sum.seconds += cost.seconds;
  spread.sum.hits += cost.hits;
  return spread;
}

/**
 * The spreads come by their largest part, so that of all functions is the first.
 * @type {(state: State, members: Track[]) => {spreads: Spread[], shares: Share[]}}
 */
function spreadOver({ profile: { data, functions, tracks }, figures, view, chosen }, members) {
  const { lines, charged } = figures.stacks;
  const inChosen = lines.below(figures.shown.map((_, fn) => Number(chosen !== null && fn === chosen.index)));
  const weigh = sliceWeigher(data, view);
  const all = functions.length;
  const self = new Costs(all + 1);
  /** @type {Map<number, Spread>} */
  const spreads = new Map();

  const shares = members.map((track) => {
    const met = [all];
    let inChosenTime = 0;

    for (const slice of track.threads.flatMap((thread) => tracks.slices[thread])) {
      const [share, samples] = [weigh(slice), slice[4]];

      for (let at = 0; share > 0 && at < samples.length; at += SAMPLE_FIELDS) {
        const line = charged[samples[at]];
        const time = share * samples[at + 1];

        if (line < 0 || time === 0) continue;
        if (!self.has(lines.fn[line])) met.push(lines.fn[line]);
        self.add(lines.fn[line], time, share * samples[at + 2]);
        self.add(all, time, share * samples[at + 2]);
        inChosenTime += inChosen[line] * time;
      }
    }
    const { seconds } = self.at(all);
    for (const fn of met) {
      spreads.set(fn, addToSpread(spreads.get(fn), functions[fn] || null, track, self.at(fn)));
      self.microseconds[fn] = self.hits[fn] = 0;
    }
    return { track, seconds: seconds / sizeOf(track), chosenSeconds: inChosenTime / 1e6 / sizeOf(track) };
  });

  for (const spread of spreads.values()) if (spread.members < members.length) spread.least = { seconds: 0, hits: 0 };
  return { spreads: [...spreads.values()].sort((a, b) => b.most.seconds - a.most.seconds), shares };
}

/** @type {(state: State, threads: Track[]) => Track[]} */
function withoutIdle(state, threads) {
  const { shares } = spreadOver(state, threads);
  const most = shares.reduce((largest, share) => Math.max(largest, share.seconds), 0);

  return shares.filter((share) => share.seconds > LEAST_THREAD_SHARE * most).map((share) => share.track);
}
