// Scenarios for the page of gprofx diff.
"use strict";

const { deepStrictEqual: equal, match, ok } = require("assert");
const { barColour, cells, chosen, clickBar, gprofx, sameTime, status } = require("./reading");

module.exports = {
  async diff(page) {
    await page.open("diff.html");
    equal(await page.text("#amount"), "34.0 s → 44.0 s of CPU time");
    equal((await page.texts("#facts div")).slice(0, 2), ["CPU time34.0 s → 44.0 s", "Verdictslower"]);
    equal((await cells(page, "#functions tr.choice")).sort(), [
      ["added", "+4.00 s", "+4.00 s", "4.00 s9.1%", "+3"],
      ["gone", "−4.00 s", "−4.00 s", "00.0%", "−3"],
      ["grown", "+10.0 s", "+10.0 s", "20.0 s45.5%", "+50"],
      ["main", "0", "+10.0 s", "44.0 s100.0%", "–"],
      ["steady", "0", "0", "20.0 s45.5%", "–"],
    ]);
    equal(await chosen(page), "grown");
    equal(await cells(page, ".callers tbody tr"), [["main", "+50", "+10.0 s"]]);

    const hues = {};
    for (const across of [0.3, 0.7, 0.92, 0.98]) {
      const [red, , blue] = await barColour(page, 2, across);

      await clickBar(page, 2, across);
      hues[await chosen(page)] = red - blue > 40 ? "red" : blue - red > 40 ? "blue" : "grey";
      await page.press("Escape");
    }
    equal(hues, { steady: "grey", grown: "red", added: "red", gone: "blue" });
    await page.press("/", ..."gone");
    equal(await status(page), "matches: self 4.00 s → 0 (−4.00 s), total 4.00 s → 0 (−4.00 s)");
    await page.click("#tab-summary");
    match(await page.text("#text"), /grown/);
  },

  async verdict(page) {
    await page.open("real-diff.html");
    const { run } = JSON.parse(gprofx("diff", "--format=json", "real", "real"));
    const [time, verdict] = await page.texts("#facts dd");

    time.split("→").forEach((text, side) => sameTime(text, [run.old_seconds, run.new_seconds][side], "the run"));
    equal(verdict, run.verdict);
  },

  async hiddenNoise(page) {
    await page.open("noise.html", { hash: "#hide=wavers" });
    equal((await cells(page, "#functions tr.choice"))[0].slice(0, 3), ["main", "+400 ms", "+400 ms"]);
    equal(await page.texts("#functions .slower"), []);
  },

  async classicDiff(page) {
    await page.open("classic-diff.html");
    match(await page.text("#notes"), /estimated from call counts/);
    ok((await cells(page, "#functions tr.choice")).some((row) => row[0] === "planted" && row[1] === "0"));
  },
};
