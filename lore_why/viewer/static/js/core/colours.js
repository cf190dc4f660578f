// A session keeps its hue from view to view. The style sheets turn `--hue` into colours.
// None is red, which in code would read as removed.
const HUES = [205, 50, 155, 325, 95, 245, 275, 70, 130, 300, 180, 345];

function slotOf(id) {
  let hash = 0;
  for (const letter of id) hash = (hash * 31 + letter.charCodeAt(0)) % 9973;
  return hash % HUES.length;
}

export const tint = (id) => ({ "--hue": HUES[slotOf(id)] });

/** Like `tint`, for sessions side by side: a later one gives way if its hue is taken. */
export function distinctTints(ids) {
  const taken = new Set();
  const tints = new Map();
  for (const id of ids) {
    if (taken.size === HUES.length) taken.clear();
    let slot = slotOf(id);
    while (taken.has(slot)) slot = (slot + 1) % HUES.length;
    taken.add(slot);
    tints.set(id, { "--hue": HUES[slot] });
  }
  return (id) => tints.get(id) ?? tint(id);
}
