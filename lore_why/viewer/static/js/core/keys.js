import { useLayoutEffect, useRef } from "./ui.js";

// Where a key has a use of its own.
const TAKEN_IN = { Enter: "a, button, summary", PageDown: ".panel", PageUp: ".panel" };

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

/** `j` and `k` move the focus through the elements that match. */
export function useListKeys(selector) {
  const move = (step) => {
    const items = [...document.querySelectorAll(selector)];
    items[Math.max(items.indexOf(document.activeElement) + step, 0)]?.focus();
  };
  useKeys({ j: () => move(1), k: () => move(-1) });
}
