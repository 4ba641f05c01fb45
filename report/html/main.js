// Starts the page, and ties the panels together through the search and the chosen function.
/* global byId, FlameGraph, formatCount, FunctionTable, markMatches, readProfile, showDetails, showSummary */

/**
 * Follows the system's theme until the button is used.
 * @param {() => void} onChange
 */
function setUpTheme(onChange) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  /** @param {boolean} dark */
  const apply = (dark) => {
    root.dataset.theme = dark ? "dark" : "light";
    byId("theme").textContent = dark ? "Light" : "Dark";
    onChange();
  };

  system.addEventListener("change", () => apply(system.matches));
  byId("theme").addEventListener("click", () => apply(root.dataset.theme !== "dark"));
  apply(system.matches);
}

function startPage() {
  const profile = readProfile(JSON.parse(String(byId("data").textContent)));
  const box = /** @type {HTMLInputElement} */ (byId("search"));

  showSummary(profile, (image) => search(box.value === `@${image.label}` ? "" : `@${image.label}`));
  const countLength = Math.max(7, formatCount(profile.data.calls).length + 2);
  document.body.style.setProperty("--count-length", String(countLength));
  const flame = new FlameGraph(profile, select);
  const table = new FunctionTable(profile, select);

  /** @param {Fn} fn */
  function select(fn) {
    flame.select(fn);
    table.select(fn);
    showDetails(profile, fn, select);
  }

  /** @param {string} text */
  function search(text) {
    const wanted = text.trim();

    if (box.value !== text) box.value = text;
    markMatches(profile, wanted);
    flame.showMatches(wanted !== "");
    table.showMatches();
  }

  box.addEventListener("input", () => search(box.value));
  box.addEventListener("keydown", (event) => {
    if (!["Enter", "ArrowDown"].includes(event.key) || table.shown.length === 0) return;
    event.preventDefault();
    select(table.shown[0]);
    table.table.focus();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== box) {
      event.preventDefault();
      box.focus();
      box.select();
    } else if (event.key === "Escape") {
      if (event.target !== box && flame.zoomed.parent) flame.zoom(profile.root);
      else search("");
    }
  });
  setUpTheme(() => flame.draw());

  const busiest = table.shown.find((fn) => !fn.image.overhead);
  if (busiest) select(busiest);
}

startPage();
