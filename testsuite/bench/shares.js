// Usage: shares.js CPU.json KERNEL.json PERF.txt
// Prints the largest difference between our share of a function's user time and perf's, in
// percentage points, and the largest in standard errors among functions that have 2% or more.
"use strict";

const { execFileSync } = require("child_process");
const { readFileSync, realpathSync } = require("fs");

const [cpu, kernel] = process.argv.slice(2, 4).map((path) => JSON.parse(readFileSync(path, "utf8")));

/** The start of every function that has an unwind entry, in order, and the segments to find it. */
function describe(path) {
  const text = (option) => execFileSync("readelf", ["-W", option, path], { maxBuffer: 1 << 30 });
  const numbers = (match) => match.slice(1).map((digits) => parseInt(digits, 16));
  const frames = [...String(text("--debug-dump=frames,no-follow-links")).matchAll(/pc=(\w+)\.\./g)];
  return {
    starts: frames.map((match) => numbers(match)[0]).sort((a, b) => a - b),
    segments: [...String(text("-l")).matchAll(/LOAD +0x(\w+) 0x(\w+)/g)].map(numbers),
  };
}

const images = new Map();

function imageAt(path) {
  if (!images.has(path)) images.set(path, describe(path));
  return images.get(path);
}

function add(shares, path, address, amount) {
  const key = `${path} ${imageAt(path).starts.filter((start) => start <= address).pop()}`;
  shares.set(key, (shares.get(key) ?? 0) + amount);
}

function ourShares() {
  const shares = new Map();
  for (const [report, sign] of [
    [cpu, 1],
    [kernel, -1],
  ]) {
    for (const row of report.functions) {
      const path = report.images[row.image].path;
      if (path.startsWith("/") && row.self_seconds > 0)
        add(shares, realpathSync(path), Number(row.address), sign * row.self_seconds);
    }
  }
  return shares;
}

function perfShares() {
  const shares = new Map();
  const mappings = new Map();
  for (const line of readFileSync(process.argv[4], "utf8").split("\n")) {
    const mapping = line.match(/\[0x(\w+)\(\w+\) @ (\w+) .* r-xp (\/.*)/);
    const hit = line.match(/^ *(\w+) \((\/.*)\)$/);
    if (mapping) mappings.set(mapping[3], parseInt(mapping[1], 16) - Number(mapping[2]));
    if (!hit || hit[2].includes("libgmonx")) continue;

    const offset = parseInt(hit[1], 16) - mappings.get(hit[2]);
    const [from, to] = imageAt(hit[2]).segments.findLast(([start]) => start <= offset);
    add(shares, hit[2], offset - from + to, 1);
  }
  return shares;
}

const sum = (shares) => [...shares.values()].reduce((a, b) => a + b, 0);
const [ours, perfs] = [ourShares(), perfShares()];
const [ourSum, perfSum] = [sum(ours), sum(perfs)];
let points = 0;
let errors = 0;

for (const key of new Set([...ours.keys(), ...perfs.keys()])) {
  const [our, their] = [(ours.get(key) ?? 0) / ourSum, (perfs.get(key) ?? 0) / perfSum];
  const share = Math.max(our, their);
  const error = Math.sqrt(share * (1 - share) * (1 / (cpu.samples - kernel.samples) + 1 / perfSum));

  points = Math.max(points, 100 * Math.abs(our - their));
  if (share >= 0.02) errors = Math.max(errors, Math.abs(our - their) / error);
}
console.log(points.toFixed(1), errors.toFixed(1));
