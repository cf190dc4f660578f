// Small things that several views show in the same way.
import { t } from "../core/i18n.js";
import { href } from "../core/route.js";
import { html } from "../core/ui.js";
import { Icon } from "./icon.js";

/** Display names by id, which come with the overview. */
export const agentNames = new Map();

const agentName = (agent) => agentNames.get(agent) ?? agent;
export const titleOf = (session) => session.title || t("untitled");

export function Facts({ of: facts }) {
  return html`
    <p class="facts">${facts.filter(Boolean).map((fact) => html`<span>${fact}</span>`)}</p>`;
}

export function SessionFacts({ session, also = [] }) {
  const shared = session.shared_by && t("sharedBy", session.shared_by);
  return html`<${Facts} of=${[agentName(session.agent), ...also, shared]} />`;
}

export function CommitLink({ sha, subject, children }) {
  return html`
    <a class="commit-link" href=${href("story", { commit: sha })}>
      <${Icon} name="commit" /><code>${sha.slice(0, 7)}</code>
      <span class="clip" title=${subject}>${subject}</span>${children}
    </a>`;
}

export function Kind({ note }) {
  return html`<span class="kind" data-kind=${note.kind}>${t(`kind.${note.kind}`)}</span>`;
}

export function Tokens({ of: tokens }) {
  return tokens.map(([name, text]) => (name ? html`<span class="t-${name}">${text}</span>` : text));
}

/** The folders that lead to a path, each a link. */
export function Crumbs({ root, path, link }) {
  const names = path ? path.split("/") : [];
  const steps = [[root, ""], ...names.map((name, n) => [name, names.slice(0, n + 1).join("/")])];
  return html`
    <div class="crumbs">
      ${steps.map(([name, to]) =>
        to === path
          ? html`
        <b>${name}</b>`
          : html`<a href=${link(to)}>${name}</a>`,
      )}
    </div>`;
}
