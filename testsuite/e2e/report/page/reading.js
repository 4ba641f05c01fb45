// How the scenarios read and touch the page.
"use strict";

const { execFileSync } = require("child_process");

const BAR_HEIGHT = 19;

module.exports = {
  gprofx: (...words) => execFileSync(process.env.GPROFX, words, { encoding: "utf8", stdio: "pipe" }),
  names: (page) => page.texts("#functions td .label"),
  chosen: (page) => page.text("#details h2"),
  status: (page) => page.text("#flame-status"),
  clickBar: (page, row, across, times = 1) =>
    page.click("#flame-canvas", { across, down: (row + 0.5) * BAR_HEIGHT, times }),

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
