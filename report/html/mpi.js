// The summary of an MPI job: whom the ranks waited for, each rank's time by activity, and MPI's calls.
/* global byId, element, formatCalls, formatCost, formatSeconds, hideTooltip, MOST_LABELLED, onSingleClick, refill,
   showTooltip, tableOf */
/* exported showMpi */

/**
 * @typedef {object} Mpi
 * @property {string | null} finding
 * @property {boolean} hasWaits
 * @property {{label: string, times: number[]}[]} ranks The times are by activity.
 * @property {MpiSite[]} sites
 *
 * @typedef {object} MpiSite
 * @property {string} call
 * @property {boolean} partial Only its calls from other images were counted.
 * @property {string | null} place
 * @property {string} busiest
 * @property {[caller: number, calls: Count, ...costs: number[]]} figures The least, mean and most, each with its hits.
 */

/** @type {(mpi: Mpi, activities: string[]) => HTMLElement} */
function activityChart({ ranks }, activities) {
  const most = Math.max(1, ...ranks.map(({ times }) => times.reduce((sum, time) => sum + time)));
  const chart = element("div", ranks.length > 200 ? "chart dense" : "chart");

  for (const { label, times } of ranks) {
    const column = element("div", "stacked", ranks.length > MOST_LABELLED ? "" : element("span", "", label));
    const lines = times.map((time, activity) => `${activities[activity]}: ${formatSeconds(time / 1e6)}`);

    times.forEach((time, activity) => {
      column.appendChild(element("p", `activity-${activity}`)).style.height = `${(100 * time) / most}%`;
    });
    column.setAttribute("aria-label", `${label}: ${lines.join(", ")}`);
    column.addEventListener("mousemove", (event) =>
      showTooltip(event, element("strong", "", label), ...lines.map((line) => element("div", "", line))));
    chart.append(column);
  }
  chart.addEventListener("mouseleave", hideTooltip);
  return chart;
}

/** @type {(state: State, site: MpiSite, actions: Actions) => HTMLElement} */
function siteRow(state, { call, partial, place, busiest, figures: [caller, calls, ...costs] }, actions) {
  const fn = state.profile.functions[caller];
  const where = element("span", "place", `${place ? ` at ${place}` : ""}${fn ? ` in ${fn.label}` : ""}`);
  const row = element(
    "tr", fn ? "choice" : "",
    element("td", "name", element(fn ? "button" : "span", "", call, where)),
    element("td", "time", formatCalls({ partial }, BigInt(calls) || null)),
    ...[0, 2, 4].map((at) =>
      element("td", "time", formatCost(state, { seconds: costs[at] / 1e6, hits: costs[at + 1] }))),
    element("td", "member", busiest)
  );

  return fn ? onSingleClick(row, () => actions.choose(fn)) : row;
}

/** @type {(state: State, actions: Actions) => void} */
function showMpi(state, actions) {
  const mpi = /** @type {Mpi} */ (state.profile.data.mpi);
  const activities = ["computing", "MPI", "OpenMP's runtime", mpi.hasWaits ? "other waits" : "main thread off the CPU"];
  const keys = activities.map((name, activity) =>
    element("span", "", element("span", `swatch activity-${activity}`), name));

  refill(byId("mpi"), [
    mpi.finding ? element("p", "finding", mpi.finding) : "",
    element("p", "legend", ...keys, element("span", "muted", "The page's own filters do not apply here.")),
    activityChart(mpi, activities),
    tableOf("spreads", [
      ["name", "MPI call"], ["time", "Calls"], ["time", "Min"], ["time", "Mean"], ["time", "Max"],
      ["member", "Most in"],
    ], mpi.sites.map((site) => siteRow(state, site, actions))),
  ]);
}
