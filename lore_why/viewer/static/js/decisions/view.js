import { usePages } from "../core/api.js";
import { number, t } from "../core/i18n.js";
import { useListKeys } from "../core/keys.js";
import { here, href } from "../core/route.js";
import { classes, html } from "../core/ui.js";
import { Icon } from "../parts/icon.js";
import { Empty, More, Waiting } from "../parts/states.js";
import { Note, Standing } from "./note.js";

const KINDS = ["decision", "constraint", "rejected-approach"];

function Filters({ kinds, chosen }) {
  const total = Object.values(kinds).reduce((sum, count) => sum + count, 0);
  return [null, ...KINDS].map(
    (kind) => html`
      <a class="filter" href=${href("decisions", { kind })}
        aria-current=${kind === chosen ? "true" : null}>
        ${t(`kind.${kind ?? "all"}`)}<small>${number(kind ? (kinds[kind] ?? 0) : total)}</small>
      </a>`,
  );
}

function Card({ note, titles, chosen }) {
  const opening = note.body
    .slice(0, 300)
    .replace(/\[\[(\w+)\]\]/g, (link, id) => titles[id] ?? link);
  return html`
    <article class=${classes(`note-card ${note.status}`, { chosen })}>
      <${Standing} note=${note} />
      <h2><a href=${here({ note: note.id })}>${note.title}</a></h2>
      ${
        note.body &&
        html`
        <p class="clip">${opening}</p>`
      }
      ${note.superseded_by.map(
        (id) => html`
          <a class="successor" href=${href("decisions", { note: id })}>
            <${Icon} name="forward" />${t("note.superseded_by")} <b>${titles[id] ?? id}</b>
          </a>`,
      )}
    </article>`;
}

export function View({ route: { kind = null, note, until } }) {
  const list = usePages("notes", { kind, until }, { loose: ["kind", "until"] });
  useListKeys(".note-card h2 a");
  if (!list.data) return html`<${Waiting} on=${list} />`;
  const empty = html`<${Empty} reason=${until ? "early" : "notes"} icon="decisions" />`;
  if (!Object.keys(list.data.kinds).length && !note) return empty;
  const titles = Object.assign({}, ...list.pages.map((page) => page.titles));
  const chosen = note ?? list.items[0]?.id;
  return html`
    <div class="bar-above"><${Filters} kinds=${list.data.kinds} chosen=${kind} /></div>
    <div class="split decisions">
      <div class="scroll note-list">
        ${!list.items.length && empty}
        ${list.items.map(
          (x) => html`
          <${Card} key=${x.id} note=${x} titles=${titles} chosen=${x.id === chosen} />`,
        )}
        <${More} of=${list} />
      </div>
      ${
        chosen &&
        html`
        <aside class="panel wide scroll"><${Note} id=${chosen} until=${until} /></aside>`
      }
    </div>`;
}
