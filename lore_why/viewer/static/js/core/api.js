import { queryString } from "./route.js";
import { useLayoutEffect, useRef, useState } from "./ui.js";

let pending = 0;

/** Whether any request is unanswered. The timeline waits for this rather than pile up more. */
export const busy = () => pending > 0;

const announce = (stopped) => dispatchEvent(new CustomEvent("server", { detail: stopped }));

/** The error for a request that got no answer. */
export function unanswered() {
  announce(true);
  return Object.assign(new Error("No answer"), { code: "stopped" });
}

/** Whether the latest request, from anywhere on the page, got no answer. */
export function useStopped() {
  const [stopped, setStopped] = useState(false);
  useLayoutEffect(() => addEventListener("server", ({ detail }) => setStopped(detail)), []);
  return stopped;
}

export async function get(route, parameters = {}) {
  pending += 1;
  try {
    const [response, text] = await fetch(`api/v1/${route}?${queryString(parameters)}`)
      .then(async (answer) => [answer, await answer.text()])
      .catch(() => Promise.reject(unanswered()));
    announce(false);
    const isJson = response.headers.get("content-type") === "application/json";
    const body = isJson ? JSON.parse(text) : { error: response.statusText, code: "internal" };
    if (!response.ok) throw Object.assign(new Error(body.error), body);
    return body;
  } finally {
    pending -= 1;
  }
}

/**
 * `{data, error, loading}` for a route, or nothing if the route is false. While a new answer
 * loads, the old one stays only if the two requests differ in nothing but the `loose` parameters.
 */
export function useApi(route, parameters = {}, { loose = ["until"], delay = 0 } = {}) {
  const key = JSON.stringify([route, parameters]);
  const subject = JSON.stringify([route, parameters], (name, x) =>
    loose.includes(name) ? undefined : x,
  );
  const [answer, setAnswer] = useState({});
  useLayoutEffect(() => {
    if (!route) return undefined;
    let wanted = true;
    const settle = (outcome) => wanted && setAnswer({ key, subject, ...outcome });
    const ask = () =>
      get(route, parameters).then(
        (data) => settle({ data }),
        (error) => settle({ error }),
      );
    const timer = delay ? setTimeout(ask, delay) : void ask();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [key]);
  const { data, error } = answer.subject === subject ? answer : {};
  return { data, error, loading: Boolean(route) && answer.key !== key };
}

/** Like `useApi`, with the `items` of all pages so far, and `more` if there is a next page. */
export function usePages(route, parameters, options) {
  const first = useApi(route, parameters, options);
  const [later, setLater] = useState({ pages: [] });
  const asked = useRef();
  const pages = first.data ? [first.data, ...(later.first === first.data ? later.pages : [])] : [];
  const last = pages.at(-1);
  const more = () => {
    if (asked.current === last) return;
    asked.current = last;
    get(route, { ...parameters, offset: last.next_offset }).then(
      (page) => setLater({ first: first.data, pages: [...pages.slice(1), page] }),
      (error) => {
        asked.current = undefined; // so that the button tries again
        setLater({ first: first.data, pages: pages.slice(1), error });
      },
    );
  };
  const items = pages.flatMap((page) => page.items);
  const moreError = later.first === first.data && later.error;
  const hasMore = last?.next_offset != null && !first.loading;
  return { ...first, pages, items, moreError, more: hasMore && more };
}
