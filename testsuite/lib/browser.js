// Drives a headless browser with real mouse and key events. chromium.js and firefox.js each supply
// start, resize, navigate, run, mouse, keys and picture.
"use strict";

const { spawn } = require("child_process");
const { once } = require("events");
const fs = require("fs");
const os = require("os");
const path = require("path");
const { pathToFileURL } = require("url");

class Browser {
  /** Runs `work` with a browser. Any exception of the page fails it; in Chromium, any message or request too. */
  static async use(work) {
    const browser = new this();

    try {
      await browser.start();
      await work(browser);
    } finally {
      browser.problems.forEach((problem) => console.error(problem));
      if (browser.problems.length > 0) process.exitCode = 1;
      browser.child.kill();
      await browser.exited;
      fs.rmSync(browser.folder, { recursive: true });
    }
  }

  constructor() {
    this.folder = fs.mkdtempSync(path.join(os.tmpdir(), "browser-"));
    this.waiting = new Map();
    this.lastId = 0;
    this.size = "";
    this.problems = [];
  }

  launch(program, flags, morePipes) {
    this.child = spawn(program, flags, {
      env: { ...process.env, HOME: this.folder, TMPDIR: this.folder }, // when killed, it leaves files there
      stdio: ["ignore", "pipe", "pipe", ...morePipes],
    });
    // Its helper processes share its output, so "close" comes only once they have ended too.
    this.child.stdout.resume();
    this.child.stderr.resume();
    this.exited = once(this.child, "close");
  }

  unlessEnded(promise) {
    return Promise.race([promise, this.exited.then(() => Promise.reject(new Error("the browser ended")))]);
  }

  /** The reply with this ID, or the next event of this name. */
  awaitMessage(key) {
    return this.unlessEnded(new Promise((resolve, reject) => this.waiting.set(key, { resolve, reject })));
  }

  settle(key, error, result) {
    const waiter = this.waiting.get(key);

    if (waiter && error) waiter.reject(new Error(error.message));
    else if (waiter) waiter.resolve(result);
  }

  /** Loads a file afresh. `hash` starts with "#". */
  async open(file, { width = 1280, height = 800, hash = "" } = {}) {
    await this.navigate("about:blank");
    if (this.size !== `${width}x${height}`) await this.resize(width, height);
    this.size = `${width}x${height}`;
    await this.navigate(pathToFileURL(file).href + hash);
    await this.painted();
  }

  /** Runs a function in the page. Its arguments and result travel as JSON. */
  evaluate(code, ...values) {
    return this.run(`(${code})(...${JSON.stringify(values)})`);
  }

  painted() {
    return this.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  }

  /** Goes back or forward in the page's own history, or to another of its addresses. */
  async travel(where) {
    await this.evaluate((target) => new Promise((done) => {
      window.addEventListener("popstate", () => done(), { once: true });
      if (typeof target === "number") history.go(target);
      else location.hash = target;
    }), where);
    await this.painted();
  }

  texts(selector) {
    return this.evaluate((wanted) => [...document.querySelectorAll(wanted)].map((one) => one.textContent), selector);
  }

  async text(selector) {
    return (await this.texts(selector))[0];
  }

  /** The place at a fraction of the element's width, and `down` pixels below its top. */
  async place(selector, across, down) {
    const box = await this.evaluate((wanted) => {
      const found = document.querySelector(wanted);
      found.scrollIntoView({ block: "nearest" });
      return found.getBoundingClientRect().toJSON();
    }, selector);

    return [box.x + across * box.width, box.y + down];
  }

  async click(selector, { across = 0.5, down = 8, times = 1, shift = false } = {}) {
    const place = await this.place(selector, across, down);
    const clicks = Array.from({ length: times }, () => [["down", ...place], ["up", ...place]]);

    await this.mouse([["move", ...place], ...clicks.flat()], shift);
    await this.painted();
  }

  /** From one fraction of the element's width to another. */
  async drag(selector, from, to) {
    const [start, end] = [await this.place(selector, from, 8), await this.place(selector, to, 8)];

    await this.mouse([["move", ...start], ["down", ...start], ["move", ...end], ["up", ...end]]);
    await this.painted();
  }

  /** Each key is a character, or a name such as "Enter". */
  async press(...keys) {
    await this.keys(keys);
    await this.painted();
  }

  async screenshot(file) {
    fs.writeFileSync(file, await this.picture(), "base64");
  }
}

module.exports = { Browser };
