// Times a report's page in Chromium, from each action until it is painted.
// Usage: node page.js PAGE.html    Prints lines of "NAME MILLISECONDS".
"use strict";

const { performance } = require("perf_hooks");
const { withBrowser } = require("../lib/browser");

withBrowser(async (page) => {
  const actions = {
    open: () => page.open(process.argv[2]),
    sort: () => page.click("th[data-key=name]"),
    select: () => page.click("#functions tr.choice:nth-child(3)"),
    scroll: () => page.press("End"),
    zoom: () => page.click("#flame-canvas", 0.01, 28),
    search: () => page.press("/", "1"),
  };

  for (const [name, action] of Object.entries(actions)) {
    const start = performance.now();
    await action();
    console.log(name, Math.round(performance.now() - start));
  }
});
