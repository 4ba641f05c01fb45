// The line that says what the figures are of: the measure, and each filter with a way to drop it.
/* global button, byId, element, filterButtons, formatCost, formatSeconds, measureOf, plural, refill */
/* exported showFilters, mendView */

/**
 * An address may be typed, or be older than the page.
 * @type {(profile: Profile, view: View) => View}
 */
function mendView({ data, tracks, byKey, images }, view) {
  /** @param {string[]} keys */
  const known = (keys) => [...new Set(keys)].filter((key) =>
    !data.estimates && (byKey.has(key) || images.some((image) => `@${image.label}` === key)));
  /** @param {string} text */
  const time = (text) => (tracks.end > 0 && /^\d*\.?\d+(e-\d+)?$/.test(text) ? text : "");
  const [from, to] = [time(view.from), time(view.to)];
  const backwards = to !== "" && Number(to) <= Number(from);

  return {
    ...view,
    measure: measureOf(data, view).name,
    tracks: [...new Set(view.tracks)].filter((key) => tracks.byKey.has(key)),
    from: backwards ? "" : from,
    to: backwards ? "" : to,
    focus: known(view.focus),
    hide: known(view.hide),
  };
}

/** @type {(state: State, actions: Actions) => HTMLElement[]} */
function filterChips({ profile: { tracks }, view }, { go }) {
  /** @type {(text: string, without: Partial<View>) => HTMLElement} */
  const chip = (text, without) => Object.assign(
    button("", () => go(without), element("span", "", text)), { className: "chip", title: `Drop: ${text}` });
  /** @type {(list: "tracks" | "focus" | "hide", spell: (key: string) => string) => HTMLElement[]} */
  const chips = (list, spell) =>
    view[list].map((key) => chip(spell(key), { [list]: view[list].filter((other) => other !== key) }));
  const range = `${view.from || 0} s to ${view.to ? `${view.to} s` : "the end"}`;

  return [
    ...chips("tracks", (key) => /** @type {Track} */ (tracks.byKey.get(key)).label),
    ...(view.from || view.to ? [chip(range, { from: "", to: "" })] : []),
    ...chips("focus", (key) => `focus ${key}`),
    ...chips("hide", (key) => `hide ${key}`),
  ];
}

/** @type {(state: State, actions: Actions) => HTMLElement} */
function measureSwitch({ profile: { data }, view }, { go }) {
  const measures = [...data.measures].sort((a, b) => a.name.localeCompare(b.name));

  return element("span", "switch", ...measures.map(({ name, noun }) => {
    const choice = button(`measure-${name}`, () => go({ measure: name }), noun.replace(/ time$/, ""));

    choice.setAttribute("aria-pressed", String(name === view.measure));
    return choice;
  }));
}

/** @type {(state: State, actions: Actions) => void} */
function showFilters(state, actions) {
  const { profile: { data }, view, figures: { now, before, callsFollow }, matches } = state;
  const { whole } = now.times;
  const { noun, facts } = measureOf(data, view);
  const amount = before
    ? `${formatCost(state, before.times.whole)} → ${formatCost(state, whole)} of ${noun}`
    : `${formatSeconds(whole.seconds)} of ${noun}, in ${plural(whole.hits, "sample")}`;
  const imageKey = matches && matches.image ? `@${matches.image.label}` : "";
  const byProcess = view.tracks.length > 0 && data.processCalls && data.processes.length > 1;
  const caveat = `Calls are of the whole run${byProcess ? " of the chosen processes" : ""}.`;

  refill(byId("filters"), [
    data.measures.length > 1 ? measureSwitch(state, actions) : "",
    Object.assign(element("strong", "", amount), { id: "amount" }),
    facts.some(([label]) => label === "Overhead") ? element("span", "muted", "without overhead") : "",
    data.filter ? element("span", "muted", `chosen by ${data.filter}`) : "",
    ...filterChips(state, actions),
    callsFollow || data.sites.length === 0 ? "" : element("span", "muted", caveat),
    imageKey && element("span", "of-image", imageKey, ...filterButtons(state, imageKey, "image", actions)),
  ]);
}
