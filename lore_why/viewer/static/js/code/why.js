// Draws the rows of `why`, as the server lists them for every front end.
import { useApi } from "../core/api.js";
import { day, knows, percent, t } from "../core/i18n.js";
import { adjust, here, href } from "../core/route.js";
import { html } from "../core/ui.js";
import { IconButton } from "../parts/icon.js";
import { CommitLink, Facts, Kind, SessionFacts } from "../parts/labels.js";
import { Sentence, Waiting } from "../parts/states.js";
import { LazyTurn, Message } from "../parts/turn.js";
import { useReload } from "./listing.js";

/** The server's words are English. Other languages' catalogues have their own. */
const worded = (text, key, ...values) => (knows(key) ? t(key, ...values) : text);

function Quotation({ row: { kind, label, speaker, text } }) {
  return html`
    <dl class="excerpts">
      <dt class=${speaker}>${worded(label, `excerpt.${kind}`)}</dt>
      <dd class=${speaker}><${Sentence} text=${text} /></dd>
    </dl>`;
}

function Because({ row, credit }) {
  const source = worded(row.detail, `excerpt.${credit.because.kind}`);
  return html`
    <div class="because">
      <small class="label">${worded(row.label, "excerpt.because")} · ${source}</small>
      <p><${Sentence} text=${row.text} /></p>
    </div>`;
}

function Unknown({ row, answer }) {
  const spot = answer.blind_spot;
  return html`
    <div class="unexplained">
      ${!answer.git_ai && html`<b>${t("why.blind")}</b>`}
      <p><${Sentence} text=${worded(row.text, `blind.${spot}`)} /></p>
      ${spot === "weak" && html`<a class="button" href=${here({ weak: 1 })}>${t("why.showWeak")}</a>`}
    </div>`;
}

function Since({ row, answer: { steps, written_as: former } }) {
  return html`
    <small>${worded(`${row.label}: ${row.text}`, "row.since", former)}</small>
    ${steps.filter((step) => step.sha).map((step) => html`<${CommitLink} ...${step} />`)}`;
}

function Evidence({ row, credit }) {
  const inBrief = `${t(`row.${credit.tier}`)} · ${percent(credit.confidence, 1)}`;
  return html`<p class="evidence">${worded(row.text, `row.${credit.via}`, inBrief)}</p>`;
}

function GitAi({ row, answer: { git_ai: noted } }) {
  const key = noted.agent ? "row.gitAi" : "row.gitAiPerson";
  return html`
    <p class="evidence">${worded(row.text, key, noted.agent, noted.session_id)}</p>
    <${Facts} of=${[row.detail]} />`;
}

function Plain({ row }) {
  return html`<p class="body">${worded(row.text, `row.${row.kind}`)}</p>`;
}

function OnPurpose({ row }) {
  return html`<p class="on-purpose">${worded(`${row.label}: ${row.text}`, `row.${row.kind}`)}</p>`;
}

function Note({ row }) {
  return html`
    <a class="note-link" href=${href("decisions", { note: row.link })}>
      <${Kind} note=${row} />${row.text}</a>`;
}

const BY_KIND = {
  request: ({ row }) => html`
    <div class="request">
      <${Message} role="user" text=${row.text} label=${t("why.request")} /></div>`,
  because: Because,
  deliberate: OnPurpose,
  probable: ({ row, answer: { probable } }) => html`
    <a href=${href("story", { session: probable.session_id, turn: probable.turn })}>
      <${Quotation} row=${row} /></a>`,
  before: Quotation,
  unknown: Unknown,
  commit: ({ answer: { commit } }) => html`
    <${CommitLink} sha=${commit.sha} subject=${commit.subject} />
    <${Facts} of=${[commit.author, day(commit.date)]} />`,
  since: Since,
  cited: ({ row, answer: { documents } }) => html`
    <a class="note-link" title=${row.detail}
      href=${href("code", { file: documents[0].file, line: documents[0].line })}>
      <b>${t("type.document")}</b> ${row.text}</a>`,
  writer: ({ credit }) => html`
    <a href=${href("story", { session: credit.session_id, turn: credit.turn })}
      title=${t("story.wholeSession")}>
      <${SessionFacts} session=${credit} also=${[credit.model, day(credit.date)]} /></a>`,
  evidence: Evidence,
  "git-ai": GitAi,
};

/** A kind that the page has no drawing for is still shown. */
const drawingOf = (row) =>
  BY_KIND[row.kind.replace(/^(deliberate)-.*/, "$1")] ??
  (row.speaker ? Quotation : row.section === "notes" ? Note : Plain);

function Answer({ answer, tintOf }) {
  const [credit] = answer.attributions;
  const session = (credit ?? answer.git_ai)?.session_id;
  const sections = [...new Set(answer.rows.map((row) => row.section))];
  const draw = (row) => html`
    <div data-row=${row.kind}>
      <${drawingOf(row)} row=${row} answer=${answer} credit=${credit} /></div>`;
  return html`
    <div class="why tinted" style=${session && tintOf(session)}>
      <pre class="quoted">${answer.text.trim().slice(0, 300) || " "}</pre>
      ${sections.map(
        (name) => html`
          ${name === "notes" && html`<h2 class="label">${t("why.notes")}</h2>`}
          <section class="why-${name}">
            ${answer.rows.filter((row) => row.section === name).map(draw)}
          </section>`,
      )}
      ${
        credit &&
        html`
        <h2 class="label" id="whole-turn">${t("why.wholeTurn")}</h2>
        <${LazyTurn} session=${credit.session_id} number=${credit.turn}
          file=${answer.written_as} eager />`
      }
    </div>`;
}

const showTurn = () => document.getElementById("whole-turn").scrollIntoView({ behavior: "smooth" });

export function Why({ file, rev, stamp, line, weak, tintOf, reload }) {
  // The delay lets a held arrow key pass over lines without asking about each.
  const answer = useApi(
    "why",
    { file, rev, stamp, line, include_weak: weak, rows: 1 },
    { delay: 60 },
  );
  useReload(answer, reload);
  return html`
    <h2 class="panel-title">
      ${t("line", line)}
      ${
        answer.data?.attributions.length > 0 &&
        html`
        <button class="link" onClick=${showTurn}>${t("why.wholeTurn")} ↓</button>`
      }
      <${IconButton} name="close" label=${t("close")}
        onClick=${() => adjust({ line: null, weak: null })} />
    </h2>
    ${
      answer.data
        ? html`
      <${Answer} answer=${answer.data} tintOf=${tintOf} />`
        : html`<${Waiting} on=${answer} />`
    }`;
}
