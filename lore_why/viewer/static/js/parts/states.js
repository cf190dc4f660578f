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

/** A line above a view, about something that the reader can mend. */
export function Banner({ text, role }) {
  return html`<p class="banner" role=${role}><${Sentence} text=${text} /></p>`;
}

export const NoSessions = () => html`<${Banner} text=${t("noSessions")} />`;

/** The server's sentences are English. Other languages' catalogues have one for each cause. */
export function adviceOn({ code, cause, message }) {
  const key = [`error.${code}`, `cause.${cause}`, "cause.other"].find(knows);
  return key ? t(key) : message;
}

export function Failure({ error }) {
  return html`
    <${Notice} icon="close" title=${t("error")} advice=${adviceOn(error)} role="alert" />`;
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
  return html`
    ${list.moreError && html`<${Failure} error=${list.moreError} />`}
    ${
      list.more &&
      html`<button class="button more" ref=${button} onClick=${list.more}>
        ${t("more")}</button>`
    }`;
}
