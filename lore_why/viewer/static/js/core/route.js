// The whole state of the page is its address: #/VIEW?name=value.
import { useLayoutEffect, useState } from "./ui.js";

export const VIEWS = ["story", "code", "graph", "map", "decisions"];

let current = read();
let pendingWrite;
let notify = () => {};

function read() {
  const [, name, query] = location.hash.match(/^#\/(\w*)\??(.*)/s) ?? [];
  const state = Object.fromEntries(new URLSearchParams(query));
  if (Number.isNaN(Date.parse(state.until))) state.until = undefined;
  return { ...state, view: VIEWS.includes(name) ? name : VIEWS[0] };
}

export function queryString(values) {
  const given = Object.entries(values).filter(([, value]) => value != null);
  return new URLSearchParams(given).toString().replace(/%2F|%3A/g, decodeURIComponent);
}

/** A link to a view, at the moment that the timeline shows. */
export function href(view, state = {}) {
  const query = queryString({ ...state, until: "until" in state ? state.until : current.until });
  return `#/${view}${query && "?"}${query}`;
}

/** A link to the present state with some of it changed. */
export function here(changes) {
  const { view, ...state } = { ...current, q: null, find: null, ...changes };
  return href(view, state);
}

/** Changes the state without a step in the browser's history. */
export function adjust(changes) {
  current = { ...current, ...changes };
  notify(current);
  const write = () => history.replaceState(null, "", here(current));
  // Browsers limit how often the address may change, and a held key would exceed that.
  if (!pendingWrite) write();
  clearTimeout(pendingWrite);
  const from = location.hash;
  pendingWrite = setTimeout(() => {
    pendingWrite = undefined;
    if (location.hash === from) write();
  }, 100);
}

export function useRoute() {
  const [route, setRoute] = useState(current);
  useLayoutEffect(() => {
    notify = setRoute;
    addEventListener("hashchange", () => {
      current = read();
      setRoute(current);
    });
  }, []);
  return route;
}
