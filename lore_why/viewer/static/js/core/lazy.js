import { unanswered } from "./api.js";
import { html, useLayoutEffect, useState } from "./ui.js";

/** A component whose module is fetched when it is first shown. `load` resolves to it. */
export function lazy(load) {
  let Loaded;
  return (properties) => {
    const [state, setState] = useState();
    useLayoutEffect(() => {
      if (Loaded) return;
      load().then(
        (component) => {
          Loaded = component;
          setState("loaded");
        },
        () => setState(unanswered()),
      );
    }, []);
    if (state instanceof Error) throw state;
    return Loaded && html`<${Loaded} ...${properties} />`;
  };
}
