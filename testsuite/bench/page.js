// Times a report's page in Chromium, from each action until it is painted.
// Usage: node page.js PAGE.html    Prints lines of "NAME MILLISECONDS".
"use strict";

const { performance } = require("perf_hooks");
const { Chromium } = require("../lib/chromium");

Chromium.use(async (page) => {
  const click = (selector, place) => [selector, () => page.click(selector, place)];
  // Each has an element that it needs, and is left out of a page that lacks it.
  const actions = {
    open: ["body", () => page.open(process.argv[2])],
    sort: click("th[data-key=name]"),
    select: click("#functions tr.choice:nth-child(3)"),
    scroll: ["#functions", () => page.press("End")],
    zoom: click("#flame-canvas", { across: 0.01, down: 47 }),
    search: ["#search", () => page.press("/", "1")],
    invert: click("#tab-inverted"),
    source: click("#tab-source"),
    balance: click("#tab-balance"),
    measure: click("#measure-kernel"),
    window: ["#tracks .activity", () => page.drag("#axis", 0.2, 0.8)],
    track: click("#track-r1"),
    back: ["body", () => page.travel(-1)],
    hide: click("#hide-function"),
    threads: click("#by-thread"),
    focus: click("#focus-function"),
    flame: click("#tab-flame"),
    drop: click(".chip"),
  };

  for (const [name, [selector, action]] of Object.entries(actions)) {
    if (!(await page.evaluate((wanted) => document.querySelector(wanted) !== null, selector))) continue;

    const start = performance.now();
    await action();
    console.log(name, Math.round(performance.now() - start));
  }
});
