// How the scenarios read and touch the page.
"use strict";

const { ok } = require("assert");
const { execFileSync } = require("child_process");

const BAR_HEIGHT = 19;
const UNITS = { s: 1, ms: 1e-3, µs: 1e-6, ns: 1e-9 };

module.exports = {
  gprofx: (...words) => execFileSync(process.env.GPROFX, words, { encoding: "utf8", stdio: "pipe" }),
  names: (page) => page.texts("#functions td .label"),
  chosen: (page) => page.text("#details h2"),
  status: (page) => page.text("#flame-status"),
  clickBar: (page, row, across, times = 1) =>
    page.click("#flame-canvas", { across, down: (row + 0.5) * BAR_HEIGHT, times }),

  /** The page gives three digits, and keeps microseconds. */
  sameTime(text, seconds, what) {
    const [, digits = 0, unit = "s"] = text.match(/([\d.]+) (\S?s)/) || [];
    ok(Math.abs(digits * UNITS[unit] - seconds) <= 0.0051 * seconds + 2e-5, `${what}: ${text}, not ${seconds} s`);
  },

  /** Each matching row's cells. */
  cells: (page, selector) => page.evaluate((wanted) =>
    [...document.querySelectorAll(wanted)].map((row) => [...row.cells].map((cell) => cell.textContent)), selector),

  /** Red, green and blue near the foot of a bar, below its label. */
  barColour: (page, row, across) => page.evaluate((x, y) => {
    const canvas = document.querySelector("#flame-canvas");
    // Reading the page's own canvas twice would earn a console warning.
    const copy = new window.OffscreenCanvas(1, 1).getContext("2d");
    copy.drawImage(canvas, -Math.floor(x * canvas.width), -y);
    return [...copy.getImageData(0, 0, 1, 1).data].slice(0, 3);
  }, across, (row + 1) * BAR_HEIGHT - 4),
};
