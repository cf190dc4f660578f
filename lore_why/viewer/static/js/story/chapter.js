import { tint } from "../core/colours.js";
import { clock, day, number, percent, t } from "../core/i18n.js";
import { baseName } from "../core/paths.js";
import { href } from "../core/route.js";
import { classes, html, useState } from "../core/ui.js";
import { CommitLink, SessionFacts, titleOf } from "../parts/labels.js";

const FOLDED_COMMITS = 4;

function CommitRow({ commit, marked }) {
  const { lines, added } = commit;
  return html`
    <${CommitLink} sha=${commit.sha} subject=${commit.subject}>
      ${marked && html`<small class="chip">${t("story.otherBranch")}</small>`}
      <time>${day(commit.authored)}</time>
      ${added > 0 && html`<small class="plus">+${number(added)}</small>`}
      ${
        lines > 0 &&
        html`<i class="meter" title=${t("story.share", lines, added)}
          style=${{ "--share": percent(lines, added) }} />`
      }
    <//>`;
}

const isAside = ({ session, commits }) =>
  session && commits.length > 0 && commits.every((x) => !x.in_head);

export function Commits({ chapter, folded }) {
  const [all, setAll] = useState(!folded || chapter.commits.length <= FOLDED_COMMITS + 1);
  const shown = all ? chapter.commits : chapter.commits.slice(0, FOLDED_COMMITS);
  const rest = chapter.commit_count - shown.length;
  return html`
    ${shown.map(
      (commit) => html`
      <${CommitRow} key=${commit.sha} commit=${commit}
        marked=${!commit.in_head && !isAside(chapter)} />`,
    )}
    ${
      rest > 0 &&
      html`
      <button class="link" disabled=${all} onClick=${() => setAll(true)}>
        ${t("story.moreCommits", rest)}</button>`
    }`;
}

export function FileChips({ files }) {
  const chip = (file) =>
    html`<a class="chip" title=${file} href=${href("code", { file })}>${baseName(file)}</a>`;
  return files.length > 0 && html`<p class="chips">${files.map(chip)}</p>`;
}

function Blind({ chapter }) {
  const [open, setOpen] = useState(false);
  return html`
    <details class="chapter blind" onToggle=${({ target }) => setOpen(target.open)}>
      <summary>${t("story.blind", chapter.commit_count)}</summary>
      ${open && html`<${Commits} chapter=${chapter} />`}
    </details>`;
}

export function Chapter({ chapter }) {
  const { session } = chapter;
  if (!session) return html`<${Blind} chapter=${chapter} />`;
  const also = [
    clock(chapter.date),
    t("turns", session.turns),
    session.branch,
    isAside(chapter) && t("story.otherBranch"),
  ];
  return html`
    <article class=${classes("chapter tinted", { idle: !chapter.commit_count })}
      style=${tint(session.session_id)}>
      <h3 class="clip">
        <a href=${href("story", { session: session.session_id })}>${titleOf(session)}</a></h3>
      <${SessionFacts} session=${session} also=${also} />
      <${Commits} chapter=${chapter} folded />
      <${FileChips} files=${chapter.files} />
    </article>`;
}
