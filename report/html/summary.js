// The top of the page: what ran, its main figures, time by image, and what the reader must know.
/* global byId, element, formatCount, formatSeconds, formatShare, paint, swatch */
/* exported showSummary */

/** @param {Data} data */
function showFacts(data) {
  /** @type {[string, string, boolean][]} */
  const facts = [
    ["CPU time", formatSeconds(data.cpu / 1e6), data.processes > 0],
    ["Sampled", formatSeconds(data.sampled / 1e6), true],
    ["Samples", formatCount(data.hits), true],
    ["Overhead", formatSeconds(data.overhead / 1e6), data.overhead > 0],
    ["Calls", formatCount(data.calls), data.calls !== "0"],
    ["Processes", formatCount(data.processes), data.processes > 1],
    ["Threads", formatCount(data.threads), data.threads > data.processes],
    ["Stacks", data.measured ? "measured" : "estimated", true],
  ];

  for (const [name, value, known] of facts) {
    if (known) byId("facts").append(element("div", "", element("dt", "", name), element("dd", "", value)));
  }
}

/** @param {Profile} profile */
function showNotes({ data, root }) {
  const notes = [...data.warnings];

  if (!data.measured && data.sampled > 0) {
    notes.push("The profile has no stacks: totals and the flame graph are estimated from call counts.");
  }
  if (data.filter) {
    notes.push(`${data.filter} leaves ${formatSeconds(root.total.seconds)}; percentages are of that.`);
  }
  notes.forEach((note) => byId("notes").append(element("li", "", note)));
}

/** @type {(profile: Profile, onImage: (image: ProfileImage) => void) => void} */
function showImages(profile, onImage) {
  const used = [...new Set(profile.functions.map((fn) => fn.image))];

  for (const image of used.sort((a, b) => b.seconds - a.seconds)) {
    const figures = ` ${formatSeconds(image.seconds)} · ${formatShare(profile, image.seconds)}`;
    const button = element("button", "", swatch(image), image.label, element("span", "muted", figures));
    const segment = paint(element("span", ""), image);

    button.title = segment.title = image.path;
    button.addEventListener("click", () => onImage(image));
    segment.style.width = formatShare(profile, image.seconds);
    byId("images").append(element("li", "", button));
    byId("image-bar").append(segment);
  }
}

/** @type {(profile: Profile, onImage: (image: ProfileImage) => void) => void} */
function showSummary(profile, onImage) {
  const data = profile.data;

  document.title = `${data.title} – gprofx`;
  byId("title").textContent = data.title;
  byId("command").textContent = byId("command").title = data.command;
  byId("few-samples").textContent = `~ rests on fewer than ${data.fewSamples} samples`;
  showNotes(profile);
  showFacts(data);
  showImages(profile, onImage);
}
