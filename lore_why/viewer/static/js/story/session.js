import { useApi, usePages } from "../core/api.js";
import { tint } from "../core/colours.js";
import { moment, t } from "../core/i18n.js";
import { here, href } from "../core/route.js";
import { html, useKeptInSight, useRef } from "../core/ui.js";
import { Icon } from "../parts/icon.js";
import { SessionFacts, titleOf } from "../parts/labels.js";
import { More, Waiting } from "../parts/states.js";
import { LazyTurn, Turn } from "../parts/turn.js";
import { Commits, FileChips } from "./chapter.js";

export function Heading({ title, children }) {
  return html`
    <header class="heading">
      <a class="tool" href=${href("story")} aria-label=${t("story")}><${Icon} name="back" /></a>
      <div><h1>${title}</h1>${children}</div>
    </header>`;
}

function Reading({ route: { session, turn, find } }) {
  const pane = useRef();
  const offset = Math.max(Number.parseInt(turn, 10) || 0, 0);
  const turns = usePages("turns", { id: session, offset, limit: 5 });
  useKeptInSight(pane, ".found:first-of-type", "center", find);
  return html`
    <div class="scroll reading" ref=${pane} tabindex="0">
      ${
        offset > 1 &&
        html`<a class="button more" href=${here({ turn: null })}>
          ${t("story.earlierTurns")}</a>`
      }
      ${!turns.data && html`<${Waiting} on=${turns} />`}
      ${turns.items.map(
        (x) => html`<${Turn} key=${x.number} turn=${x} excerpt=${x.number === offset && find} />`,
      )}
      <${More} of=${turns} />
    </div>`;
}

/** Only the turns that wrote a file. */
function Writing({ route: { session, file } }) {
  const writing = useApi("writing", { id: session, file });
  return html`
    <div class="scroll reading" tabindex="0">
      ${!writing.data && html`<${Waiting} on=${writing} />`}
      ${
        writing.data &&
        html`<p class="hint">${t("story.wroteFile", writing.data.turns.length, file)}
          ${" "}<a class="link" href=${here({ file: null })}>${t("story.wholeSession")}</a></p>`
      }
      ${writing.data?.turns.map(
        (n) => html`<${LazyTurn} key=${n} session=${session} number=${n} file=${file} />`,
      )}
    </div>`;
}

export function Session({ route }) {
  const chapter = useApi("session", { id: route.session });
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
      <${route.file ? Writing : Reading} key=${route.turn} route=${route} />
      <aside class="panel scroll">
        <h2 class="label">${t("commits", commits)} · ${t("lines", session.lines)}</h2>
        ${!commits && html`<p class="hint">${t("story.uncommitted")}</p>`}
        <${Commits} chapter=${chapter.data} />
        <${FileChips} files=${files} />
      </aside>
    </div>`;
}
