import { inSight, useLayoutEffect, useRef } from "./ui.js";

// Where a key has a use of its own.
const TAKEN_IN = { Enter: "a, button, summary", PageDown: ".panel", PageUp: ".panel" };
const MAIN_PANES = ".story:not([inert]), .changes, .reading, .listing > .scroll, .note-list";

/** Page-wide shortcuts, by `KeyboardEvent.key`. They rest while the reader types. */
export function useKeys(actions) {
  const latest = useRef();
  latest.current = actions;
  useLayoutEffect(() => {
    const press = (event) => {
      const action = latest.current[event.key];
      const modified = event.ctrlKey || event.metaKey || event.altKey;
      const typing = event.target.closest("input[type=search], dialog");
      const taken = event.key in TAKEN_IN && event.target.closest(TAKEN_IN[event.key]);
      if (!action || modified || typing || taken || event.defaultPrevented) return;
      event.preventDefault();
      action(event);
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}

/** `j` and `k` move the focus through the elements that match, beginning with those in sight. */
export function useListKeys(selector) {
  const move = (step) => {
    const items = [...document.querySelectorAll(selector)];
    const at = items.indexOf(document.activeElement);
    const goesOn = at >= 0 && inSight(items[at]);
    (goesOn ? items[at + step] : (items.find(inSight) ?? items[0]))?.focus();
  };
  useKeys({ j: () => move(1), k: () => move(-1) });
}

/** The page itself never scrolls, so a browser would do nothing until a pane was clicked. */
export function usePageKeys() {
  const turn = (sign) => () => {
    const pane = document.querySelector(MAIN_PANES);
    if (!pane) return;
    pane.focus();
    pane.scrollTop += sign * pane.clientHeight * 0.9;
  };
  useKeys({ PageDown: turn(1), PageUp: turn(-1) });
}
