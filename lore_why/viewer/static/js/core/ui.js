// Preact with htm's templates. A value placed in a template becomes text, never markup.
import { useLayoutEffect, useState } from "../../vendor/htm/standalone.module.js";

export * from "../../vendor/htm/standalone.module.js";

/** The names whose value is true, as a class attribute. */
export function classes(always, optional = {}) {
  return [always, ...Object.keys(optional).filter((name) => optional[name])].join(" ");
}

/** An element's size, kept current. Undefined until it is known. */
export function useSize(ref) {
  const [size, setSize] = useState();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) =>
      setSize({ width: contentRect.width, height: contentRect.height }),
    );
    observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return size;
}

/** Calls `act` when the element is in or near the visible part of its scrolling pane. */
export function useNearby(ref, act, dependencies) {
  useLayoutEffect(() => {
    if (!ref.current) return undefined;
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && act(),
      { root: ref.current.closest(".scroll"), rootMargin: "600px" },
    );
    observer.observe(ref.current);
    return () => observer.disconnect();
  }, dependencies);
}

/** Whether all of an element shows in its scrolling pane. */
export function inSight(element) {
  const pane = element.closest(".scroll") ?? document.body;
  const [own, frame] = [element, pane].map((x) => x.getBoundingClientRect());
  return own.top >= frame.top && own.bottom <= frame.bottom;
}

const READER_MOVES = ["wheel", "touchmove", "pointerdown", "keydown"];

/**
 * Keeps what matches `selector` in sight, until the reader moves the pane. What lies above it
 * arrives later and grows, so scrolling once is not enough.
 */
export function useKeptInSight(pane, selector, block, subject) {
  useLayoutEffect(() => {
    const element = pane.current;
    if (!element || !subject) return undefined;
    const show = () => {
      const targets = [...element.querySelectorAll(selector)];
      if (!targets.some(inSight)) targets[0]?.scrollIntoView({ block });
    };
    const observer = new MutationObserver(show);
    const listening = new AbortController();
    const release = () => {
      observer.disconnect();
      listening.abort();
    };
    observer.observe(element, { childList: true, subtree: true });
    document.fonts.addEventListener("loadingdone", show, listening);
    for (const name of READER_MOVES) element.addEventListener(name, release, listening);
    show();
    return release;
  }, [subject]);
}
