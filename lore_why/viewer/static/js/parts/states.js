import { knows, t } from "../core/i18n.js";
import { html, useNearby, useRef } from "../core/ui.js";
import { Icon } from "./icon.js";

/** Plain text, with what is between backticks set as code. */
export function Sentence({ text }) {
  return text.split(/`([^`]+)`/).map((part, n) => (n % 2 ? html`<code>${part}</code>` : part));
}

function Notice({ icon, title, advice, role }) {
  return html`
    <div class="notice" role=${role}>
      <span class="emblem"><${Icon} name=${icon} /></span>
      <h2>${title}</h2>
      <p><${Sentence} text=${advice} /></p>
    </div>`;
}

export function Empty({ reason, icon }) {
  const title = t(`empty.${reason}`);
  return html`<${Notice} icon=${icon} title=${title} advice=${t(`empty.${reason}.advice`)} />`;
}

export function Failure({ error }) {
  const advice = knows(`error.${error.code}`) ? t(`error.${error.code}`) : error.message;
  return html`<${Notice} icon="close" title=${t("error")} advice=${advice} role="alert" />`;
}

export function Loading({ label = "loading" }) {
  return html`<p class="loading" role="status">${t(label)}</p>`;
}

/** What stands in for an answer that has not come. */
export function Waiting({ on, label }) {
  return on.error ? html`<${Failure} error=${on.error} />` : html`<${Loading} label=${label} />`;
}

/** Fetches the next of `usePages`' pages when it is scrolled to, or pressed. */
export function More({ of: list }) {
  const button = useRef();
  useNearby(button, list.more, [list.pages.at(-1), Boolean(list.more)]);
  return (
    list.more &&
    html`<button class="button more" ref=${button} onClick=${list.more}>${t("more")}</button>`
  );
}
