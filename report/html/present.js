// Figures as text, and the small elements that every panel uses. Users' text only ever becomes a
// text node or an attribute, never markup.
/* exported byId, element, formatCount, formatSeconds, formatCost, formatShare, plural, paint,
   swatch, shareCell */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
function element(tag, className, ...children) {
  const created = document.createElement(tag);

  if (className) created.className = className;
  created.append(...children);
  return created;
}

/** @param {string | number | null} count */
function formatCount(count) {
  return count === null ? "–" : String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** @type {(count: string | number, noun: string) => string} */
function plural(count, noun) {
  return `${formatCount(count)} ${noun}${Number(count) === 1 ? "" : "s"}`;
}

/** @param {number} seconds */
function formatSeconds(seconds) {
  const units = ["s", "ms", "µs", "ns"];
  let value = seconds;
  let unit = 0;

  if (seconds === 0) return "0";
  for (; value < 0.9995 && unit < units.length - 1; unit++) value *= 1000;
  return `${value < 100 ? value.toPrecision(3) : formatCount(Math.round(value))} ${units[unit]}`;
}

/** @type {(profile: Profile, cost: Cost, divisor?: number) => string} */
function formatCost(profile, cost, divisor = 1) {
  const few = cost.seconds > 0 && cost.hits < profile.data.fewSamples;
  return (few ? "~" : "") + formatSeconds(cost.seconds / divisor);
}

/** @type {(profile: Profile, seconds: number) => string} */
function formatShare(profile, seconds) {
  const whole = profile.root.total.seconds;
  return `${(whole > 0 ? (100 * seconds) / whole : 0).toFixed(1)}%`;
}

/** @type {(target: HTMLElement, image: ProfileImage) => HTMLElement} */
function paint(target, image) {
  target.style.setProperty("--hue", String(image.hue));
  target.style.setProperty("--vivid", image.overhead ? "0%" : "60%");
  return target;
}

/** @param {ProfileImage} image */
function swatch(image) {
  return paint(element("span", "swatch"), image);
}

/** @type {(profile: Profile, cost: Cost) => HTMLElement} */
function shareCell(profile, cost) {
  const share = formatShare(profile, cost.seconds);
  const cell = element("td", "share", formatCost(profile, cost), element("span", "", share));

  cell.style.setProperty("--share", share);
  cell.title = plural(cost.hits, "sample");
  return cell;
}
