// Headless Chromium, through its DevTools pipe. CHROMIUM names it if it is not `chromium` on the PATH.
"use strict";

const { Browser } = require("./browser");

const FLAGS = [
  "--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run",
  "--disable-background-networking", "--disable-component-update", "--disable-sync",
  "--disable-dev-shm-usage", "--no-startup-window",
  // These only take time.
  "--disable-software-rasterizer", "--disable-site-isolation-trials",
  "--disable-features=BackForwardCache,RenderDocument,SpareRendererForSitePerProcess," +
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup",
];
const KEY_CODES = {
  Backspace: 8, Tab: 9, Enter: 13, Escape: 27, End: 35, Home: 36,
  ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40,
};
const MOUSE_EVENTS = { move: "mouseMoved", down: "mousePressed", up: "mouseReleased" };
const SHIFT = 8;

class Chromium extends Browser {
  async start() {
    const sandbox = process.getuid() === 0 ? ["--no-sandbox"] : [];
    let unread = "";

    this.launch(process.env.CHROMIUM || "chromium",
      [...FLAGS, ...sandbox, `--user-data-dir=${this.folder}`], ["pipe", "pipe"]);
    this.child.stdio[4].setEncoding("utf8").on("data", (text) => {
      const messages = (unread + text).split("\0");
      unread = messages.pop();
      messages.forEach((message) => this.receive(JSON.parse(message)));
    });

    const { targetId } = await this.send("Target.createTarget", { url: "about:blank" });
    this.sessionId = (await this.send("Target.attachToTarget", { targetId, flatten: true })).sessionId;
    for (const domain of ["Page", "Runtime", "Log", "Network"]) await this.send(`${domain}.enable`);
  }

  receive({ id, method, params, result, error }) {
    const complaint = ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"].includes(method);
    const fetched = method === "Network.requestWillBeSent" && params.type !== "Document";

    if (complaint || fetched) this.problems.push(JSON.stringify(params));
    this.settle(id || method, error, result);
  }

  send(method, params = {}) {
    const id = ++this.lastId;

    this.child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId: this.sessionId })}\0`);
    return this.awaitMessage(id);
  }

  resize(width, height) {
    return this.send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
  }

  setScheme(scheme) {
    return this.send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: scheme }] });
  }

  navigate(url) {
    return Promise.all([this.awaitMessage("Page.loadEventFired"), this.send("Page.navigate", { url })]);
  }

  async run(expression) {
    const { result, exceptionDetails } =
      await this.send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true });

    if (exceptionDetails) throw new Error(result.description);
    return result.value;
  }

  async mouse(steps, shift) {
    let clickCount = 0;

    for (const [step, x, y] of steps) {
      clickCount += step === "down";
      await this.send("Input.dispatchMouseEvent",
        { type: MOUSE_EVENTS[step], x, y, button: "left", clickCount, modifiers: shift ? SHIFT : 0 });
    }
  }

  keys(keys) {
    return Promise.all(keys.flatMap((key) => {
      const event = { key, windowsVirtualKeyCode: KEY_CODES[key] };
      const text = key === "Enter" ? "\r" : key.length === 1 ? key : undefined;

      return [{ type: "keyDown", text, ...event }, { type: "keyUp", ...event }];
    }).map((event) => this.send("Input.dispatchKeyEvent", event)));
  }

  async picture() {
    return (await this.send("Page.captureScreenshot")).data;
  }
}

module.exports = { Chromium };
