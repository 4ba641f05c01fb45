// The chosen function's source, with time and calls on its lines.
/* global byId, element, formatCount, linesOf, refill, shareCell, tableOf */
/* exported showSource */

/** @type {(state: State, number: number, text: string, line: Line | undefined, busiest: boolean) => HTMLElement} */
function sourceRow(state, number, text, line, busiest) {
  /** @param {Cost | undefined} cost */
  const time = (cost) => (cost && cost.seconds > 0 ? shareCell(state, cost) : element("td", "share"));

  return element(
    "tr", busiest ? "busiest" : "",
    time(line && line.self),
    time(line && line.total),
    element("td", "count", line && line.calls ? formatCount(line.calls) : ""),
    element("td", "number", number ? String(number) : ""),
    element("td", "text", text)
  );
}

/** @type {(state: State, fn: Fn, file: number, lines: Line[]) => Content[]} */
function fileListing(state, fn, file, lines) {
  const { path, problems, lines: texts } = state.profile.data.files[file] ||
    { path: "Code without line information", problems: [], lines: {} };
  const byNumber = new Map(lines.map((line) => [line.number, line]));
  const numbers = new Set(byNumber.keys());
  /** @param {Line} line */
  const weight = (line) => line.total.seconds;

  for (let number = fn.firstLine; file === fn.file && number <= fn.lastLine; number++) {
    if (number in texts) numbers.add(number);
  }
  const [busiest] = lines.filter((line) => weight(line) > 0).sort((a, b) => weight(b) - weight(a));
  const rows = [...numbers].sort((a, b) => a - b).map((number) =>
    sourceRow(state, number, (texts[number] || []).join("\t"), byNumber.get(number),
      busiest && busiest.number === number));

  return [
    element("p", "path", problems.length > 0 ? problems.join("; ") : element("code", "", path)),
    tableOf("listing", [
      ["share", "Self"], ["share", "Total"], ["count", "Calls made"], ["number", "Line"], ["text", ""],
    ], rows),
  ];
}

/** @param {State} state */
function showSource(state) {
  const { chosen: fn, profile, figures } = state;
  const panel = byId("source");
  const lines = fn ? linesOf(profile, figures, fn) : [];
  const files = fn ? new Set([fn.file, ...lines.map((line) => line.file)]) : new Set([-1]);

  if (!fn || [...files].every((file) => file < 0)) {
    const why = fn && `${fn.label} has no lines here. They need debug information (-g), and a sample in the function.`;
    return refill(panel, [element("p", "muted", why || "No function is chosen.")]);
  }
  refill(panel, [...files].flatMap((file) => fileListing(state, fn, file, lines.filter((line) => line.file === file))));

  const busiest = panel.querySelector(".busiest");
  if (!busiest) return;
  panel.scrollTop += busiest.getBoundingClientRect().top - panel.getBoundingClientRect().top - panel.clientHeight / 2;
}
