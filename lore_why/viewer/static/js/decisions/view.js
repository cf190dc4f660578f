import { usePages } from "../core/api.js";
import { number, t } from "../core/i18n.js";
import { useListKeys } from "../core/keys.js";
import { here, href } from "../core/route.js";
import { classes, html, useKeptInSight, useRef } from "../core/ui.js";
import { Icon } from "../parts/icon.js";
import { Banner, Empty, More, Waiting } from "../parts/states.js";
import { asOf, Note, Standing } from "./note.js";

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

function Problems({ of: problems }) {
  const warning = ({ file, line, message }) =>
    html`<${Banner} text=${t("note.problem", `${file}:${line}`, message)} role="alert" />`;
  return problems.length > 0 && html`<div class="problems scroll">${problems.map(warning)}</div>`;
}

function Pane(note) {
  const pane = useRef();
  useKeptInSight(pane, ".found", "center", note.excerpt);
  return html`<aside class="panel wide scroll" ref=${pane}><${Note} ...${note} /></aside>`;
}

export function View({ route: { kind = null, note, until, find } }) {
  const list = usePages("notes", { kind, until }, { loose: ["kind", "until"] });
  const cards = useRef();
  useListKeys(".note-card h2 a");
  useKeptInSight(cards, ".chosen", "nearest", list.data && note);
  if (!list.data) return html`<${Waiting} on=${list} />`;
  const hasAny = Object.keys(list.data.kinds).length > 0;
  const reason = hasAny ? "kind" : until ? "early" : "notes";
  const empty = html`<${Empty} reason=${reason} icon="decisions" />`;
  const problems = html`<${Problems} of=${list.data.problems} />`;
  if (!hasAny && !note) return [problems, empty];
  const titles = Object.assign({}, ...list.pages.map((page) => page.titles));
  const chosen = note ?? list.items[0]?.id;
  return html`
    <div class="bar-above"><${Filters} kinds=${list.data.kinds} chosen=${kind} /></div>
    ${problems}
    <div class="split decisions">
      <div class="scroll note-list" ref=${cards}>
        ${!list.items.length && empty}
        ${list.items.map(
          (x) => html`
          <${Card} key=${x.id} note=${asOf(until, x)} titles=${titles}
            chosen=${x.id === chosen} />`,
        )}
        <${More} of=${list} />
      </div>
      ${chosen && html`<${Pane} key=${chosen} id=${chosen} until=${until} excerpt=${find} />`}
    </div>`;
}
