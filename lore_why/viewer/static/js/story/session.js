import { useApi, usePages } from "../core/api.js";
import { tint } from "../core/colours.js";
import { moment, t } from "../core/i18n.js";
import { here, href } from "../core/route.js";
import { html } from "../core/ui.js";
import { Icon } from "../parts/icon.js";
import { SessionFacts, titleOf } from "../parts/labels.js";
import { More, Waiting } from "../parts/states.js";
import { Turn } from "../parts/turn.js";
import { Commits, FileChips } from "./chapter.js";

export function Heading({ title, children }) {
  return html`
    <header class="heading">
      <a class="tool" href=${href("story")} aria-label=${t("story")}><${Icon} name="back" /></a>
      <div><h1>${title}</h1>${children}</div>
    </header>`;
}

export function Session({ route }) {
  const offset = Math.max(Number.parseInt(route.turn, 10) || 0, 0);
  const chapter = useApi("session", { id: route.session });
  const turns = usePages("turns", { id: route.session, offset, limit: 5 });
  if (!chapter.data) return html`<${Waiting} on=${chapter} />`;
  const { session, commit_count: commits, files } = chapter.data;
  const also = [session.model, moment(session.started), t("turns", session.turns), session.branch];
  return html`
    <${Heading} title=${titleOf(session)}>
      <${SessionFacts} session=${session} also=${[
        ...also,
        html`
        <code>lore show ${session.short_id}</code>`,
      ]} />
    <//>
    <div class="split tinted" style=${tint(session.session_id)}>
      <div class="scroll reading" key=${offset} tabindex="0">
        ${
          offset > 1 &&
          html`
          <a class="button more" href=${here({ turn: null })}>${t("story.earlierTurns")}</a>`
        }
        ${!turns.data && html`<${Waiting} on=${turns} />`}
        ${turns.items.map((turn) => html`<${Turn} key=${turn.number} turn=${turn} />`)}
        <${More} of=${turns} />
      </div>
      <aside class="panel scroll">
        <h2 class="label">${t("commits", commits)} · ${t("lines", session.lines)}</h2>
        ${!commits && html`<p class="hint">${t("story.uncommitted")}</p>`}
        <${Commits} chapter=${chapter.data} />
        <${FileChips} files=${files} />
      </aside>
    </div>`;
}
