// What a search finds. It looks at names as they are shown, and at full ones only if that finds nothing.
/* exported findMatches, bestMatch */

/**
 * @typedef {object} Matches
 * @property {Uint8Array} marked By function.
 * @property {boolean} inFullNames
 * @property {ProfileImage | null} image Set if the search is for the whole of one image.
 */

/**
 * The images that a label names: exactly, or but for a suffix such as ".so.6", or else by its start.
 * @type {(images: ProfileImage[], label: string) => ProfileImage[]}
 */
function findImages(images, label) {
  const started = images.filter((image) => image.label.toLowerCase().startsWith(label));
  const exact = started.filter((image) => image.label.length === label.length);
  const stems = started.filter((image) => /^(\.|-\d)/.test(image.label.slice(label.length)));

  return [exact, stems].find((found) => found.length > 0) || started;
}

/**
 * Plain text in any case. After an "@" may follow an image. Null if there is nothing to look for.
 * @type {(profile: Profile, search: string) => Matches | null}
 */
function findMatches({ images, functions }, search) {
  const wanted = search.trim().toLowerCase();
  const [name, label] = wanted.split(/@(.*)/);
  const chosen = label === undefined ? [] : findImages(images, label);
  const inChosen = new Set(chosen);
  const marked = new Uint8Array(functions.length);
  /** @param {"label" | "name"} field */
  const mark = (field) => {
    for (const fn of functions) {
      marked[fn.index] = Number(fn[field].toLowerCase().includes(inChosen.has(fn.image) ? name : wanted));
    }
    return marked.includes(1);
  };

  if (!wanted) return null;
  const inFullNames = !mark("label") && mark("name");
  return { marked, inFullNames, image: !name && chosen.length === 1 ? chosen[0] : null };
}

/**
 * The first with just that name, or else with it after a scope, or else that starts with it, or else the first.
 * @type {(found: Fn[], search: string) => Fn | undefined}
 */
function bestMatch(found, search) {
  const wanted = search.trim().toLowerCase().split("@")[0];
  const names = found.map((fn) => fn.label.toLowerCase().replace(/(\(| \[).*/, ""));
  const places = [
    names.indexOf(wanted),
    names.findIndex((name) => name.endsWith(`::${wanted}`)),
    names.findIndex((name) => name.startsWith(wanted)),
  ];

  return found[places.find((place) => place >= 0) || 0];
}
