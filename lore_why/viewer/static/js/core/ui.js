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
