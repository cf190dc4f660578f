import { useApi } from "../core/api.js";
import { day, knows, t } from "../core/i18n.js";
import { Found } from "../core/passage.js";
import { href } from "../core/route.js";
import { html } from "../core/ui.js";
import { Icon } from "../parts/icon.js";
import { CommitLink, Facts, Kind } from "../parts/labels.js";
import { Markdown } from "../parts/markdown.js";
import { Empty, Waiting } from "../parts/states.js";

const RELATIONS = ["superseded_by", "supersedes", "links", "backlinks"];

/** At an earlier moment, a note that still holds knows nothing of its successor. */
export const asOf = (until, note) =>
  until && note.status === "active" && note.superseded_by.length
    ? { ...note, superseded_by: [], valid_until: null }
    : note;

export function Standing({ note }) {
  const dates = [note.valid_from ?? note.recorded_at, note.valid_until].filter(Boolean).map(day);
  const marks = [
    note.status !== "active" && t(`status.${note.status}`),
    note.private && t("note.private"),
  ];
  return html`
    <div class="standing">
      <${Kind} note=${note} />
      ${marks.filter(Boolean).map((mark) => html`<span class="chip">${mark}</span>`)}
      <time>${[...new Set(dates)].join(" – ")}</time>
    </div>`;
}

function Row({ icon, to, children }) {
  return html`<a class="note-link" href=${to}><${Icon} name=${icon} />${children}</a>`;
}

function Place({ place: { anchor, path, folder } }) {
  const to = folder ? href("map", { folder: path }) : path && href("code", { file: path });
  return html`<${Row} icon=${folder ? "folder" : "file"} to=${to}><code>${anchor}</code><//>`;
}

export function Note({ id, until, excerpt }) {
  const answer = useApi("note", { id, until });
  if (!answer.data) return html`<${Waiting} on=${answer} />`;
  const { titles, places, session_known: sessionKnown } = answer.data;
  const note = asOf(until, answer.data.note);
  if (answer.data.upcoming) return html`<${Empty} reason="upcoming" icon="decisions" />`;
  const source = knows(`source.${note.source}`) ? t(`source.${note.source}`) : note.source;
  return html`
    <article class="note ${note.status}">
      <${Standing} note=${note} />
      <h1><${Found} text=${note.title} excerpt=${excerpt} /></h1>
      <${Markdown} text=${note.body} titles=${titles} excerpt=${excerpt} />
      ${
        note.quote &&
        html`
        <div class="prose"><blockquote class="plain">
          <${Found} text=${note.quote} excerpt=${excerpt} /></blockquote></div>`
      }
      ${RELATIONS.filter((relation) => note[relation].length).map(
        (relation) => html`
          <h2 class="label">${t(`note.${relation}`)}</h2>
          ${note[relation].map(
            (other) =>
              html`<${Row} icon="decisions"
                to=${titles[other] && href("decisions", { note: other })}>
                  ${titles[other] ?? other}<//>`,
          )}`,
      )}
      ${places.length > 0 && html`<h2 class="label">${t("note.anchors")}</h2>`}
      ${places.map((place) => html`<${Place} place=${place} />`)}
      <h2 class="label">${t("note.origin")}</h2>
      ${
        sessionKnown &&
        html`
        <${Row} icon="conversation" to=${href("story", { session: note.session_id })}>
          ${t("story.wholeSession")}<//>`
      }
      ${note.commit && html`<${CommitLink} sha=${note.commit} subject="" />`}
      <${Facts} of=${[source, html`<code>lore note show ${note.id}</code>`]} />
    </article>`;
}
