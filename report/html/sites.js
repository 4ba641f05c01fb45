// An index of the call sites by function, so that choosing one does not take a pass over them all.
/* global POSITION_FIELDS */
/* exported indexSites */

/**
 * Gives the indexes of the sites where a function is called, or may be the caller.
 * @type {(data: Data) => (fn: number) => number[]}
 */
function indexSites({ sites, functions }) {
  // Each function has a list of its mentions, linked through `earlier`. Mention 0 ends a list.
  const latest = new Int32Array(functions.length);
  const room = sites.reduce((sum, site) => sum + 1 + (site.length - 2) / POSITION_FIELDS, 1);
  const [earlier, siteOf] = [new Int32Array(room), new Int32Array(room).fill(-1)];
  let count = 1;
  /** @type {(fn: number, site: number) => void} */
  const mention = (fn, site) => {
    if (fn < 0 || siteOf[latest[fn]] === site) return;
    earlier[count] = latest[fn];
    siteOf[count] = site;
    latest[fn] = count++;
  };

  sites.forEach((site, index) => {
    mention(site[0], index);
    for (let at = 2; at < site.length; at += POSITION_FIELDS) mention(Number(site[at]), index);
  });
  return (fn) => {
    const found = [];

    for (let at = latest[fn]; at > 0; at = earlier[at]) found.push(siteOf[at]);
    return found;
  };
}
