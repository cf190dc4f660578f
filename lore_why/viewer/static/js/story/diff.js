import { number, t } from "../core/i18n.js";
import { adjust, href } from "../core/route.js";
import { classes, html, useEffect } from "../core/ui.js";
import { Tokens } from "../parts/labels.js";
import { More, Waiting } from "../parts/states.js";

const isChosen = ({ session_id: session, turn }, route) =>
  Boolean(session) && route.session === session && Number(route.turn) === turn;

function Row({ row, route, tintOf }) {
  if (row.mark === "@") return html`<div class="gap" />`;
  const { session_id: session, turn } = row;
  const flags = {
    added: row.mark === "+",
    removed: row.mark === "-",
    "tinted traced": session,
    chosen: isChosen(row, route),
  };
  const choose = () => getSelection().isCollapsed && adjust({ session, turn });
  return html`
    <div class=${classes("row", flags)} style=${session && tintOf(session)}
      onClick=${session && choose}
      title=${session && t("turn", turn)}>
      <i>${row.old}</i>
        <i>${row.new}</i><b>${row.mark}</b><span><${Tokens} of=${row.tokens} /></span>
    </div>`;
}

/** A long file arrives in several pages. */
function joined(pieces) {
  const files = new Map();
  for (const piece of pieces) {
    files.set(piece.file, {
      ...piece,
      rows: [...(files.get(piece.file)?.rows ?? []), ...piece.rows],
    });
  }
  return [...files.values()];
}

function File({ file, sha, ...rest }) {
  const name = file.old_file === file.file ? file.file : `${file.old_file} → ${file.file}`;
  const line = (file.rows.find((row) => row.session_id) ?? file.rows.find((row) => row.new))?.new;
  return html`
    <section class="diff">
      <h2>
        <a class="clip" href=${line && href("code", { file: file.file, rev: sha, line })}>
          ${name}</a>
        <small class="plus">+${number(file.added)}</small>
          <small class="minus">−${number(file.removed)}</small>
      </h2>
      ${!file.rows.length && html`<p class="hint">${t("story.noRows")}</p>`}
      ${file.rows.slice(1).map((row) => html`<${Row} row=${row} ...${rest} />`)}
    </section>`;
}

export function Diff({ diff, ...rest }) {
  const { route } = rest;
  const lacksChosen =
    route.turn && !diff.items.some(({ rows }) => rows.some((x) => isChosen(x, route)));
  useEffect(() => {
    if (lacksChosen && diff.more) diff.more();
  }, [lacksChosen, diff.pages.length]);
  if (!diff.data) return html`<${Waiting} on=${diff} />`;
  if (!diff.items.length) return html`<p class="hint">${t("story.noDiff")}</p>`;
  return html`
    ${joined(diff.items).map((file) => html`<${File} key=${file.file} file=${file} ...${rest} />`)}
    <${More} of=${diff} />`;
}
