import { useApi } from "../core/api.js";
import { moment, t } from "../core/i18n.js";
import { Found, holderOf } from "../core/passage.js";
import { baseName } from "../core/paths.js";
import { classes, html, useNearby, useRef, useState } from "../core/ui.js";
import { Icon } from "./icon.js";
import { Markdown } from "./markdown.js";
import { Waiting } from "./states.js";

const USER_ROLES = new Set(["user", "prompt", "slash", "queued", "feedback", "answer"]);
const TOOL_ROLES = new Set(["command", "edit", "commit"]);
const FOLDED_LENGTH = 1000;

/** Something said. What a person typed is Markdown only if it has headings, as a plan does. */
export function Message({ role, text, excerpt, label = t(`role.${role}`) }) {
  const [open, setOpen] = useState(false);
  const user = USER_ROLES.has(role);
  const long = !excerpt && text.length > FOLDED_LENGTH * 1.3;
  const shown =
    long && !open ? `${text.slice(0, FOLDED_LENGTH).replace(/\s+\S{0,40}$/, "")} …` : text;
  return html`
    <div class=${classes("message", { user })}>
      ${label && html`<small class="label">${label}</small>`}
      ${
        user && !/^#{1,3} /m.test(text)
          ? html`
        <div class="prose plain"><${Found} text=${shown} excerpt=${excerpt} /></div>`
          : html`<${Markdown} text=${shown} excerpt=${excerpt} />`
      }
      ${
        long &&
        html`
        <button class="link" onClick=${() => setOpen(!open)}>${t(open ? "less" : "more")}</button>`
      }
    </div>`;
}

function Work({ entries, file }) {
  const count = (role) => entries.filter((entry) => entry.role === role).length;
  const edited = new Set(entries.filter(({ role }) => role === "edit").map(({ text }) => text));
  const counts = ["edit", "command", "commit"]
    .filter(count)
    .map((role) => t(`${role}s`, count(role)));
  return html`
    <details class=${classes("work", { relevant: edited.has(file) })}>
      <summary>
        <${Icon} name=${edited.size ? "edit" : "command"} />
        <span>${counts.join(" · ")}</span>
        <code class="clip">${[...edited].map(baseName).join(", ") || entries[0].text}</code>
      </summary>
      ${entries.map(
        ({ role, text, failed }) => html`
          <p><${Icon} name=${role} /><code>${text}</code>${
            failed &&
            html`
            <em>${t("role.failed")}</em>`
          }</p>`,
      )}
    </details>`;
}

function gathered(entries) {
  const parts = [];
  for (const entry of entries) {
    if (!TOOL_ROLES.has(entry.role)) parts.push(entry);
    else if (Array.isArray(parts.at(-1))) parts.at(-1).push(entry);
    else parts.push([entry]);
  }
  return parts;
}

/** The edits of `file` stand out, and `excerpt` is unfolded and marked. */
export function Turn({ turn, file, excerpt }) {
  const said = turn.entries.filter(({ role }) => !TOOL_ROLES.has(role));
  const holder =
    excerpt &&
    said[
      holderOf(
        said.map(({ text }) => text),
        excerpt,
      )
    ];
  let speaker;
  const parts = gathered(turn.entries).map((part) => {
    if (Array.isArray(part)) return html`<${Work} entries=${part} file=${file} />`;
    const previous = speaker;
    speaker = t(part.subagent && part.role === "reply" ? "role.subagent" : `role.${part.role}`);
    return html`
      <${Message} role=${part.role} text=${part.text} label=${speaker !== previous && speaker}
        excerpt=${part === holder && excerpt} />`;
  });
  return html`
    <section class="turn">
      <h3>${t("turn", turn.number)}<time>${moment(turn.entries[0].date)}</time></h3>
      ${parts}
    </section>`;
}

/** A turn that is fetched when it is about to be seen, or at once if `eager`. */
export function LazyTurn({ session, number, file, eager }) {
  const holder = useRef();
  const [near, setNear] = useState(false);
  useNearby(holder, () => setNear(true), []);
  const page = useApi((near || eager) && "turns", { id: session, offset: number, limit: 1 });
  const turns = page.data?.items.map((turn) => html`<${Turn} turn=${turn} file=${file} />`);
  return html`
    <div ref=${holder} class=${turns ? null : "unread"}>${
      turns ??
      html`
      <${Waiting} on=${page} />`
    }</div>`;
}
