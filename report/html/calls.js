// Adds up the exact calls of some processes, by call site and by function.
/* exported addUpCalls */

/**
 * @typedef {object} Calls
 * @property {BigUint64Array} bySite
 * @property {BigUint64Array} outer By function: from other functions.
 * @property {BigUint64Array} recursive
 * @property {bigint} all
 * @property {Set<number>} images Those with a function that is called.
 * @property {Uint8Array} involved 1 if it calls or is called.
 */

/** @type {(data: Data, processes: number[] | null, side: number) => BigUint64Array} */
function callsBySite({ sites, processCalls, diff }, processes, side) {
  const bySite = new BigUint64Array(sites.length);

  if (!processes || !processCalls) {
    sites.forEach((site, index) => (bySite[index] = BigInt(site[1])));
    if (!diff) return bySite;
    return side === 0 ? bySite.fill(BigInt(0), diff.oldSites) : bySite.fill(BigInt(0), 0, diff.oldSites);
  }
  for (const pairs of processes.map((process) => processCalls[process])) {
    for (let at = 0; at < pairs.length; at += 2) bySite[Number(pairs[at])] += BigInt(pairs[at + 1]);
  }
  return bySite;
}

/**
 * @param {Data} data
 * @param {number[] | null} processes Null for all.
 * @param {number} side Of a diff.
 * @returns {Calls}
 */
function addUpCalls(data, processes, side) {
  const bySite = callsBySite(data, processes, side);
  const outer = new BigUint64Array(data.functions.length);
  const recursive = new BigUint64Array(data.functions.length);
  const involved = new Uint8Array(data.functions.length);

  data.sites.forEach((site, index) => {
    const callee = site[0];
    const caller = site[2];

    if (!bySite[index]) return;
    (caller === callee ? recursive : outer)[callee] += bySite[index];
    involved[callee] = 1;
    if (caller >= 0) involved[caller] = 1;
  });

  const all = outer.reduce((sum, calls, fn) => sum + calls + recursive[fn], BigInt(0));
  const images = new Set(data.functions.filter((_, fn) => outer[fn]).map((row) => row[3]));
  return { bySite, outer, recursive, all, images, involved };
}
