import { useApi } from "../core/api.js";
import { day, knows, language, percent, t } from "../core/i18n.js";
import { adjust, here, href } from "../core/route.js";
import { html } from "../core/ui.js";
import { IconButton } from "../parts/icon.js";
import { CommitLink, Facts, Kind, SessionFacts } from "../parts/labels.js";
import { Sentence, Waiting } from "../parts/states.js";
import { LazyTurn, Message } from "../parts/turn.js";

const BEFORE_THE_REQUEST = ["earlier", "context"];

function Excerpt({ excerpt: { role, kind, text } }) {
  const label = t(knows(`excerpt.${kind}`) ? `excerpt.${kind}` : `role.${role}`);
  return html`<dt class=${role}>${label}</dt><dd class=${role}><${Sentence} text=${text} /></dd>`;
}

function Credit({ credit }) {
  const { session_id: session, turn } = credit;
  // The server's evidence is the more exact, but only English.
  const evidence = language === "en" ? credit.evidence : t(`why.${credit.via}`);
  const before = credit.excerpts.filter(({ kind }) => BEFORE_THE_REQUEST.includes(kind));
  const excerpts = credit.excerpts.filter((excerpt) => !before.includes(excerpt));
  return html`
    <dl class="excerpts">${before.map((excerpt) => html`<${Excerpt} excerpt=${excerpt} />`)}</dl>
    ${
      credit.prompt &&
      html`
      <div class="request">
        <${Message} role="user" text=${credit.prompt} label=${t("why.request")} /></div>`
    }
    <dl class="excerpts">${excerpts.map((excerpt) => html`<${Excerpt} excerpt=${excerpt} />`)}</dl>
    <a class="session-card" href=${href("story", { session, turn })}
      title=${t("story.wholeSession")}>
      <b>${t(`why.${credit.tier}`)} · ${percent(credit.confidence, 1)}</b>
      <p class="evidence">${evidence}</p>
      <${SessionFacts} session=${credit} also=${[credit.model, day(credit.date)]} />
    </a>`;
}

function Blind({ answer }) {
  const key = `blind.${answer.blind_spot}`;
  return html`
    <div class="unexplained">
      <b>${t("why.blind")}</b>
      <p><${Sentence} text=${knows(key) ? t(key) : answer.reason} /></p>
      ${
        answer.blind_spot === "weak" &&
        html`
        <a class="button" href=${here({ weak: 1 })}>${t("why.showWeak")}</a>`
      }
    </div>`;
}

function Commit({ commit, steps }) {
  if (!commit) return html`<p class="hint">${t("why.uncommitted")}</p>`;
  const body = commit.body.replace(/^[A-Z][a-z]*(-\w+)+: .*$/gm, "").trim(); // without trailers
  return html`
    <section class="why-commit">
      <${CommitLink} sha=${commit.sha} subject=${commit.subject} />
      <${Facts} of=${[commit.author, day(commit.date)]} />
      ${body && html`<p class="body">${body}</p>`}
      ${steps.map(
        (step) => html`
          <small>${t(`why.${step.change}`, step.from_file)}</small>
          ${step.sha ? html`<${CommitLink} ...${step} />` : html`<p>${t("why.uncommitted")}</p>`}`,
      )}
    </section>`;
}

function Answer({ answer, tintOf }) {
  const [credit] = answer.attributions;
  return html`
    <div class="why tinted" style=${credit && tintOf(credit.session_id)}>
      <pre class="quoted">${answer.text.trim().slice(0, 300) || " "}</pre>
      ${credit ? html`<${Credit} credit=${credit} />` : html`<${Blind} answer=${answer} />`}
      <${Commit} commit=${answer.commit} steps=${answer.steps} />
      ${answer.notes.length > 0 && html`<h2 class="label">${t("why.notes")}</h2>`}
      ${answer.notes.map(
        (note) => html`
          <a class="note-link" href=${href("decisions", { note: note.id })}>
            <${Kind} note=${note} />${note.title}</a>`,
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

export function Why({ file, rev, line, weak, tintOf }) {
  // The delay lets a held arrow key pass over lines without asking about each.
  const answer = useApi("why", { file, rev, line, include_weak: weak }, { delay: 60 });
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
