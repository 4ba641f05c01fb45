// Drives headless Chromium through its DevTools pipe, with real mouse and key events.
// CHROMIUM names the browser if it is not `chromium` on the PATH.
"use strict";

const { spawn } = require("child_process");
const { once } = require("events");
const fs = require("fs");
const os = require("os");
const path = require("path");
const { pathToFileURL } = require("url");

const FLAGS = [
  "--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run",
  "--disable-background-networking", "--disable-component-update", "--disable-sync",
  "--disable-dev-shm-usage",
];
const KEY_CODES = {
  Backspace: 8, Tab: 9, Enter: 13, Escape: 27, End: 35, Home: 36,
  ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40,
};

class Browser {
  constructor(folder) {
    const sandbox = process.getuid() === 0 ? ["--no-sandbox"] : [];
    const flags = [...FLAGS, ...sandbox, `--user-data-dir=${folder}`, "about:blank"];
    let unread = "";

    this.child = spawn(process.env.CHROMIUM || "chromium", flags, {
      env: { ...process.env, TMPDIR: folder }, // when killed, it leaves its socket there
      stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
    });
    // Its helper processes share standard error, so "close" comes only once they have ended too.
    this.child.stderr.resume();
    this.exited = once(this.child, "close");
    this.waiting = new Map();
    this.lastId = 0;
    this.problems = [];
    this.child.stdio[4].setEncoding("utf8").on("data", (text) => {
      const messages = (unread + text).split("\0");
      unread = messages.pop();
      messages.forEach((message) => this.receive(JSON.parse(message)));
    });
  }

  receive({ id, method, params, result, error }) {
    const complaint = ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"].includes(method);
    const fetched = method === "Network.requestWillBeSent" && params.type !== "Document";
    const waiter = this.waiting.get(id || method);

    if (complaint || fetched) this.problems.push(JSON.stringify(params));
    if (waiter && error) waiter.reject(new Error(error.message));
    else if (waiter) waiter.resolve(result);
  }

  /** The reply with this ID, or the next event of this name. */
  awaitMessage(key) {
    const message = new Promise((resolve, reject) => this.waiting.set(key, { resolve, reject }));
    return Promise.race([message, this.exited.then(() => Promise.reject(new Error("Chromium ended")))]);
  }

  send(method, params = {}) {
    const id = ++this.lastId;

    this.child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId: this.sessionId })}\0`);
    return this.awaitMessage(id);
  }

  async attach() {
    const { targetId } = await this.send("Target.createTarget", { url: "about:blank" });

    this.sessionId = (await this.send("Target.attachToTarget", { targetId, flatten: true })).sessionId;
    for (const domain of ["Page", "Runtime", "Log", "Network"]) await this.send(`${domain}.enable`);
  }

  async open(file, { width = 1280, height = 800, scheme = "light" } = {}) {
    await this.send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
    await this.send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: scheme }] });
    await Promise.all([
      this.awaitMessage("Page.loadEventFired"),
      this.send("Page.navigate", { url: pathToFileURL(file).href }),
    ]);
    await this.painted();
  }

  /** Runs a function in the page. Its arguments and result travel as JSON. */
  async evaluate(code, ...values) {
    const { result, exceptionDetails } = await this.send("Runtime.evaluate", {
      expression: `(${code})(...${JSON.stringify(values)})`,
      awaitPromise: true,
      returnByValue: true,
    });

    if (exceptionDetails) throw new Error(result.description);
    return result.value;
  }

  painted() {
    return this.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  }

  texts(selector) {
    return this.evaluate((wanted) => [...document.querySelectorAll(wanted)].map((one) => one.textContent), selector);
  }

  async text(selector) {
    return (await this.texts(selector))[0];
  }

  /** Clicks at a fraction of the element's width, and `down` pixels below its top. */
  async click(selector, across = 0.5, down = 8) {
    const box = await this.evaluate((wanted) => {
      const found = document.querySelector(wanted);
      found.scrollIntoView({ block: "nearest" });
      return found.getBoundingClientRect().toJSON();
    }, selector);
    const place = { x: box.x + across * box.width, y: box.y + down, button: "left", clickCount: 1 };

    for (const type of ["mouseMoved", "mousePressed", "mouseReleased"]) {
      await this.send("Input.dispatchMouseEvent", { type, ...place });
    }
    await this.painted();
  }

  /** Each key is a character, or a name such as "Enter". */
  async press(...keys) {
    for (const key of keys) {
      const event = { key, windowsVirtualKeyCode: KEY_CODES[key] };
      const text = key === "Enter" ? "\r" : key.length === 1 ? key : undefined;

      await this.send("Input.dispatchKeyEvent", { type: "keyDown", text, ...event });
      await this.send("Input.dispatchKeyEvent", { type: "keyUp", ...event });
    }
    await this.painted();
  }
}

/** Runs `work` with a browser. Any console message, exception or request of the page fails it. */
async function withBrowser(work) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "chromium-"));
  const browser = new Browser(folder);

  try {
    await browser.attach();
    await work(browser);
  } finally {
    browser.problems.forEach((problem) => console.error(problem));
    if (browser.problems.length > 0) process.exitCode = 1;
    browser.child.kill();
    await browser.exited;
    fs.rmSync(folder, { recursive: true });
  }
}

module.exports = { withBrowser };
