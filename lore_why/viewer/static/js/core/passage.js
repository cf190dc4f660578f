// Finds a search hit's excerpt in the text that it came from, and marks it.
import { html } from "./ui.js";

const [OPEN, CLOSE] = ["\ue000", "\ue001"];
const PROBES = [60, 30, 14]; // letters
const lettersOf = (text) => [...text.matchAll(/\p{L}/gu)];
const spelled = (letters) => letters.map(([letter]) => letter[0]).join("");

/** `[start, end]`, or nothing. Only letters count, since an excerpt has lost its markup. */
export function locate(text, excerpt) {
  if (!excerpt) return undefined;
  const letters = lettersOf(text);
  const [all, wanted] = [spelled(letters), spelled(lettersOf(excerpt))];
  const first = PROBES.map((size) => all.indexOf(wanted.slice(0, size))).find((at) => at >= 0);
  if (first === undefined || !wanted) return undefined;
  const ending = wanted.slice(-PROBES.at(-1));
  const at = all.indexOf(ending, first + wanted.length - ending.length);
  const near = at >= 0 && at < first + 2 * wanted.length;
  const stop = near ? at + ending.length : Math.min(first + wanted.length, all.length);
  const last = letters[stop - 1];
  return [letters[first].index, last.index + last[0].length];
}

/** Of several texts, the position of the one that has most of the excerpt, or -1. */
export function holderOf(texts, excerpt) {
  const [all, wanted] = [texts.map((x) => spelled(lettersOf(x))), spelled(lettersOf(excerpt))];
  const found = [wanted.length, ...PROBES].map((size) =>
    all.findIndex((text) => text.includes(wanted.slice(0, size))),
  );
  return found.find((at) => at >= 0) ?? -1;
}

/** The text with two private characters around the excerpt. They survive parsing as Markdown. */
export function bracketed(text, excerpt) {
  const clean = text.replace(/[\ue000\ue001]/g, "");
  const [start, end] = locate(clean, excerpt) ?? [];
  return end
    ? clean.slice(0, start) + OPEN + clean.slice(start, end) + CLOSE + clean.slice(end)
    : text;
}

/** Draws the pieces of a `bracketed` text, which must be given in their order. */
export function marker() {
  let inside = false;
  return (piece) =>
    piece.split(/([\ue000\ue001])/).map((part, n) => {
      if (n % 2) inside = part === OPEN;
      else if (part) return inside ? html`<mark class="found">${part}</mark>` : part;
      return null;
    });
}

export const Found = ({ text, excerpt }) => (excerpt ? marker()(bracketed(text, excerpt)) : text);
