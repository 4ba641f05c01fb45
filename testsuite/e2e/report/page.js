// What page.bats does in the browser. Usage: node page.js SCENARIO PAGE.html
"use strict";

const { deepStrictEqual: equal, match, notStrictEqual: differ, ok } = require("assert");
const { withBrowser } = require("../../lib/browser");

const BAR_HEIGHT = 19;

const names = (page) => page.texts("#functions td.name");
const chosen = (page) => page.text("#details h2");
const clickBar = (page, row, across) => page.click("#flame-canvas", across, (row + 0.5) * BAR_HEIGHT);

/** The colour near the foot of a bar, below its label. */
const barColour = (page, row, across) =>
  page.evaluate((x, y) => {
    const canvas = document.querySelector("canvas");
    // Reading the page's own canvas twice would earn a console warning.
    const copy = new window.OffscreenCanvas(1, 1).getContext("2d");
    copy.drawImage(canvas, -Math.floor(x * canvas.width), -y);
    return String(copy.getImageData(0, 0, 1, 1).data);
  }, across, (row + 1) * BAR_HEIGHT - 4);

const scenarios = {
  async summary(page) {
    equal(await page.text("h1"), "app");
    equal(await page.texts("#images li"), [
      "libsolver.so 6.00 s · 60.0%", "app 3.00 s · 30.0%", "libc.so.6 1.00 s · 10.0%",
    ]);
    equal(await page.texts("#functions tr.choice:first-child td"), [
      "solve", "libsolver.so", "6.00 s60.0%", "7.00 s70.0%", "100", "70.0 ms",
    ]);
    ok((await page.texts("#functions td.count")).includes("1+5,000,000,000"));
    ok((await page.texts("#functions td.share")).includes("~100 ms1.0%"));
  },

  async zoom(page) {
    await clickBar(page, 2, 0.65);
    equal(await page.text("#flame-status"), "zoomed to walk");
    equal(await chosen(page), "walk");
    await page.click("#reset-zoom");
    await clickBar(page, 2, 0.3);
    // costly now fills the width, and its callee with it.
    await clickBar(page, 3, 0.95);
    match(await page.text("#flame-cursor"), /^solve: 6.00 s \(60.0%\) on this path, 5.00 s self/);
    await page.click("#reset-zoom");
    equal(await page.text("#flame-status"), "");
    await clickBar(page, 1, 0.995);
    equal(await page.text("#flame-status"), "zoomed to [stack cut]");
  },

  async search(page) {
    const [costly, solve] = [await barColour(page, 2, 0.5), await barColour(page, 3, 0.5)];

    differ(costly, solve);
    await page.click("#search");
    await page.press(..."SOLV");
    equal(await names(page), ["solve"]);
    equal(await page.text("#flame-status"), "matches cover 7.00 s (70.0%)");
    equal(await barColour(page, 3, 0.5), solve);
    differ(await barColour(page, 2, 0.5), costly);
    await page.press("Escape", ..."walk");
    equal(await page.text("#flame-status"), "matches cover 2.40 s (24.0%)");
    await page.press("Escape", ..."app");
    equal(await names(page), []);
    await page.press("Escape", ..."c@ap");
    equal(await names(page), ["costly", "cheap"]);
    await page.click("#images li:last-child button");
    equal(await names(page), ["copy"]);
  },

  async sort(page) {
    equal((await names(page)).slice(0, 3), ["solve", "walk", "copy"]);
    await page.click("th[data-key=calls]");
    equal((await names(page)).slice(0, 3), ["solve", "idle", "costly"]);
    await page.click("th[data-key=name]");
    equal(await names(page), ["cheap", "copy", "costly", "idle", "lost", "main", "solve", "walk"]);
    await page.click("th[data-key=name]");
    equal((await names(page))[0], "walk");
  },

  async click(page) {
    await page.click("#functions tr.choice:nth-child(3)");
    equal(await chosen(page), "copy");
    await page.click(".callers tbody tr");
    equal(await chosen(page), "solve");
    equal(await page.texts(".callers tbody td"), ["costly", "1", "6.00 s60.0%", "cheap", "99", "1.00 s10.0%"]);
    equal(await page.texts(".callees tbody td"), ["copy", "–", "1.00 s10.0%"]);
  },

  async keyboard(page) {
    const tabTo = async (selector) => {
      const focused = () => page.evaluate((wanted) => document.activeElement.matches(wanted), selector);
      for (let tabs = 0; tabs < 30 && !(await focused()); tabs++) await page.press("Tab");
      ok(await focused(), `Tab reaches ${selector}`);
    };

    await tabTo("#flame");
    await page.press("ArrowDown", "ArrowDown", "ArrowRight", "Enter");
    equal(await page.text("#flame-status"), "zoomed to walk");
    await page.press("Backspace");
    equal(await page.text("#flame-status"), "zoomed to main");
    await page.press("Escape");
    equal(await page.text("#flame-status"), "");
    await tabTo("th[data-key=total] button");
    await page.press("Enter", "Home", "ArrowDown");
    equal(await chosen(page), "solve");
    await tabTo(".callers button");
    await page.press("Enter");
    equal(await chosen(page), "costly");
    await page.press("/", ..."idl", "Enter");
    equal(await chosen(page), "idle");
  },

  async theme(page, file) {
    const colours = async () => [
      await page.evaluate(() => getComputedStyle(document.body).backgroundColor),
      await barColour(page, 2, 0.5),
    ];
    const light = await colours();

    await page.open(file, { scheme: "dark" });
    (await colours()).forEach((colour, index) => differ(colour, light[index]));
    await page.click("#theme");
    equal(await colours(), light);
  },

  async awkward(page) {
    equal((await names(page)).sort(), [
      "</script><script>window.broken=1</script><!--",
      "bad\\xff\\xc0utf8",
      "line\\x0abreak\\x0d\\x1b[2J\\x07\\xc2\\x9b",
      "main",
      "say\"hi\"'\\&amp;<b>",
      "semi;colon fn=(7) 1",
    ]);
    for (const across of [0.1, 0.3, 0.5, 0.7, 0.9]) {
      await clickBar(page, 2, across);
      await page.press("Escape");
    }
    equal(await page.evaluate(() => "broken" in window), false);
    equal(await page.texts("b, i"), []);
  },

  async focused(page) {
    equal(await names(page), ["cheap", "main"]);
    match(await page.text("#notes"), /--focus=cheap --hide=solve leaves 1.00 s/);
  },

  async cutShort(page) {
    match(await page.text("#notes"), /cut short/);
  },

  async classic(page) {
    match(await page.text("#notes"), /estimated from call counts/);
    await clickBar(page, 2, 0.5);
    equal(await chosen(page), "planted");
  },

  async empty(page) {
    equal(await page.text("#flame-status"), "No time was sampled.");
    await page.click("th[data-key=name]");
    await page.press("ArrowDown", "/", "x", "Enter");
    ok(!/NaN|Infinity|undefined/.test(await page.evaluate(() => document.body.innerText)));
  },

  async large(page) {
    equal(await page.text("#table-status"), "50,001 functions");
    await page.click("th[data-key=calls]");
    await page.press("End");
    equal((await names(page)).pop(), "main");
    ok((await page.evaluate(() => document.querySelectorAll("*").length)) < 3000);
    await page.press("/", ..."f49999", "Enter");
    equal(await page.texts(".callers tbody td.count"), ["49,999"]);
  },
};

const [scenario, file] = process.argv.slice(2);
withBrowser(async (page) => {
  await page.open(file);
  await scenarios[scenario](page, file);
});
