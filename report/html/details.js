// The panel for the chosen function: its figures, its callers and its callees.
/* global arcsOf, byId, element, formatCost, formatCount, formatShare, plural, shareCell, swatch */
/* exported showDetails */

const ARCS_AT_A_TIME = 100;

/** @type {(profile: Profile, arc: Arc, other: Fn, onSelect: (fn: Fn) => void) => HTMLElement} */
function arcRow(profile, arc, other, onSelect) {
  const button = element("button", "", swatch(other.image), other.brief);
  const row = element(
    "tr", "choice",
    element("td", "name", button),
    element("td", "count", formatCount(arc.calls)),
    arc.untimed ? element("td", "muted", "recursion") : shareCell(profile, arc.cost)
  );

  button.title = `${other.name} in ${other.image.label}`;
  row.addEventListener("click", () => onSelect(other));
  return row;
}

/** @type {(title: string, arcs: Arc[], makeRow: (arc: Arc) => HTMLElement) => HTMLElement} */
function arcTable(title, arcs, makeRow) {
  const waiting = [...arcs].sort((a, b) => b.cost.seconds - a.cost.seconds || Number(b.calls) - Number(a.calls));
  const body = element("tbody", "");
  const more = element("button", "muted");
  const foot = element("tfoot", "", element("tr", "", element("td", "name", more)));
  const head = element(
    "tr", "",
    element("th", "name", `${title} (${formatCount(arcs.length)})`),
    element("th", "count", "Calls"),
    element("th", "share", "Time")
  );
  const showMore = () => {
    body.append(...waiting.splice(0, ARCS_AT_A_TIME).map(makeRow));
    more.textContent = `Show more (${formatCount(waiting.length)} left)`;
    foot.hidden = waiting.length === 0;
  };

  more.addEventListener("click", showMore);
  showMore();
  return element("table", title.toLowerCase(), element("thead", "", head), body, foot);
}

/** @type {(profile: Profile, fn: Fn, onSelect: (fn: Fn) => void) => void} */
function showDetails(profile, fn, onSelect) {
  /** @param {Cost} cost */
  const figure = (cost) => `${formatCost(profile, cost)} (${formatShare(profile, cost.seconds)})`;
  const recursive = fn.recursiveCalls === null ? "" : ` + ${formatCount(fn.recursiveCalls)} recursive`;
  const calls = fn.calls === null ? "calls not counted" : plural(fn.calls, "call") + recursive;
  const arcs = arcsOf(profile, fn);
  const callers = arcs.filter((arc) => arc.callee === fn);
  const callees = arcs.filter((arc) => arc.caller === fn);
  const panel = byId("details");
  const hadFocus = panel.contains(document.activeElement);
  const heading = element("h2", "", fn.brief);

  panel.replaceChildren(
    heading,
    element("p", "muted", swatch(fn.image), [fn.image.label, fn.source].filter(Boolean).join(" · ")),
    element("p", "", `${calls} · self ${figure(fn.self)} · total ${figure(fn.total)}`),
    arcTable("Callers", callers, (arc) => arcRow(profile, arc, arc.caller, onSelect)),
    arcTable("Callees", callees, (arc) => arcRow(profile, arc, arc.callee, onSelect))
  );
  if (fn.name !== fn.brief) panel.append(element("p", "full-name muted", element("code", "", fn.name)));
  panel.scrollTop = 0;
  // The button that had the focus is gone; Tab carries on from the heading.
  heading.tabIndex = -1;
  if (hadFocus) heading.focus();
}
