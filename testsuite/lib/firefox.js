// Headless Firefox, through Marionette on a loopback port of its own choosing. FIREFOX names it if it
// is not `firefox-esr` on the PATH.
"use strict";

const fs = require("fs");
const net = require("net");
const path = require("path");
const { setTimeout: pause } = require("timers/promises");
const { Browser } = require("./browser");

const SWITCHED_OFF = [
  "app.normandy.enabled", "app.update.auto", "browser.newtabpage.enabled", "browser.region.update.enabled",
  "browser.safebrowsing.downloads.enabled", "browser.safebrowsing.malware.enabled",
  "browser.safebrowsing.phishing.enabled", "browser.search.update", "datareporting.healthreport.uploadEnabled",
  "datareporting.policy.dataSubmissionEnabled", "datareporting.usage.uploadEnabled", "dom.push.connection.enabled",
  "extensions.getAddons.cache.enabled", "extensions.systemAddon.update.enabled", "extensions.update.enabled",
  "media.gmp-manager.updateEnabled", "network.captive-portal-service.enabled", "network.connectivity-service.enabled",
  "toolkit.telemetry.enabled", "toolkit.telemetry.unified",
];
// These only take time.
const SPARED = [
  "browser.translations.enable", "dom.ipc.processPrelaunch.enabled", "fission.autostart", "places.history.enabled",
  "reader.parse-on-load.enabled", "remote.events.async.enabled",
];
const PREFERENCES = {
  ...Object.fromEntries([...SWITCHED_OFF, ...SPARED].map((name) => [name, false])),
  "browser.sessionhistory.max_total_viewers": 0,
  "toolkit.legacyUserProfileCustomizations.stylesheets": true,
  "ui.prefersReducedMotion": 1,
  "browser.region.network.url": "",
  "devtools.console.stdout.content": true,
  "marionette.port": 0,
  "network.dns.disabled": true, // for whatever has no switch of its own
  "network.proxy.type": 0,
};
// WebDriver gives each named key a character of the private use area.
const KEYS = {
  Backspace: "\ue003", Tab: "\ue004", Enter: "\ue006", Shift: "\ue008", Escape: "\ue00c", End: "\ue010",
  Home: "\ue011", ArrowLeft: "\ue012", ArrowUp: "\ue013", ArrowRight: "\ue014", ArrowDown: "\ue015",
};
const POINTER_ACTIONS = { move: "pointerMove", down: "pointerDown", up: "pointerUp" };

class Firefox extends Browser {
  async start() {
    const portFile = path.join(this.folder, "MarionetteActivePort");
    const port = () => fs.existsSync(portFile) && Number(fs.readFileSync(portFile, "utf8"));
    const lines = Object.entries(PREFERENCES).map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});`);

    fs.writeFileSync(path.join(this.folder, "user.js"), lines.join("\n"));
    // Drawing its toolbars, in software, would take longer than drawing the page.
    fs.mkdirSync(path.join(this.folder, "chrome"));
    fs.writeFileSync(path.join(this.folder, "chrome", "userChrome.css"), "#navigator-toolbox { display: none; }");
    this.launch(process.env.FIREFOX || "firefox-esr",
      ["--headless", "--marionette", "--no-remote", "--profile", this.folder, "about:blank"], []);
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream.on("data", (text) => this.problems.push(...(String(text).match(/^JavaScript \w+: file:.*/gm) || [])));
    }
    while (!port()) await this.unlessEnded(pause(50));

    const greeting = this.awaitMessage("greeting");
    this.connect(port());
    await greeting;
    await this.send("WebDriver:NewSession");
  }

  /** A message is its length in bytes, a colon, and JSON. */
  connect(port) {
    let unread = Buffer.alloc(0);

    this.socket = net.connect(port, "127.0.0.1").on("error", (error) => this.child.killed || this.problems.push(error));
    this.socket.on("data", (bytes) => {
      unread = Buffer.concat([unread, bytes]);
      for (let colon; (colon = unread.indexOf(":")) > 0; ) {
        const end = colon + 1 + Number(unread.subarray(0, colon));

        if (unread.length < end) return;
        const message = JSON.parse(unread.subarray(colon + 1, end));
        unread = unread.subarray(end);
        if (Array.isArray(message)) this.settle(...message.slice(1));
        else this.settle("greeting");
      }
    });
  }

  send(command, parameters = {}) {
    const message = JSON.stringify([0, ++this.lastId, command, parameters]);

    this.socket.write(`${Buffer.byteLength(message)}:${message}`);
    return this.awaitMessage(this.lastId);
  }

  /** Firefox makes no window narrower than about 500 pixels. */
  async resize(width, height) {
    const [across, down] = await this.run("[outerWidth - innerWidth, outerHeight - innerHeight]");
    await this.send("WebDriver:SetWindowRect", { width: width + across, height: height + down });
  }

  navigate(url) {
    return this.send("WebDriver:Navigate", { url });
  }

  async run(expression) {
    return (await this.send("WebDriver:ExecuteScript", { script: `return ${expression};`, args: [] })).value;
  }

  async mouse(steps, shift) {
    const actions = steps.map(([step, x, y]) =>
      ({ type: POINTER_ACTIONS[step], button: 0, x: Math.round(x), y: Math.round(y) }));

    if (shift) await this.perform("key", [{ type: "keyDown", value: KEYS.Shift }]);
    await this.perform("pointer", actions);
    await this.send("WebDriver:ReleaseActions");
  }

  keys(keys) {
    return this.perform("key",
      keys.flatMap((key) => ["keyDown", "keyUp"].map((type) => ({ type, value: KEYS[key] || key }))));
  }

  perform(type, actions) {
    return this.send("WebDriver:PerformActions", { actions: [{ type, id: type, actions }] });
  }

  async picture() {
    return (await this.send("WebDriver:TakeScreenshot", { full: false, hash: false })).value;
  }
}

module.exports = { Firefox };
