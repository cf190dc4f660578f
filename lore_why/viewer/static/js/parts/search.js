import { useApi } from "../core/api.js";
import { day, t } from "../core/i18n.js";
import { useKeys } from "../core/keys.js";
import { adjust, href } from "../core/route.js";
import { html, useEffect, useRef, useState } from "../core/ui.js";
import { Icon } from "./icon.js";
import { NoSessions, Waiting } from "./states.js";

const TARGETS = {
  note: ({ id }, find) => href("decisions", { note: id, find }),
  commit: ({ id }, find) => href("story", { commit: id, find }),
  conversation: ({ id, turn }, find) => href("story", { session: id, turn, find }),
  document: ({ file, line }, find) => href("code", { file, line, find }),
};
const ICONS = { note: "decisions", document: "decisions" };

const FILLER = /^(about|does|from|have|that|there|this|what|when|where|which|with|would)$/i;

function Marked({ text, question }) {
  const words = (question.match(/[\p{L}\p{N}_]{4,}|\p{Script=Han}{2,}/gu) ?? []).filter(
    (word) => !FILLER.test(word),
  );
  if (!words.length) return text;
  const parts = text.split(new RegExp(`(${words.join("|")})`, "iu"));
  return parts.map((part, n) => (n % 2 ? html`<mark>${part}</mark>` : part));
}

function Result({ result, question, ...rest }) {
  const facts = [
    t(`type.${result.type}`),
    result.status,
    result.note && result.note.status !== "active" && t(`status.${result.note.status}`),
    result.date && day(result.date),
    result.gone && t("search.gone"),
  ];
  const to = TARGETS[result.type](result, result.excerpt || result.title);
  return html`
    <a class="result" role="option" href=${to} ...${rest}>
      <${Icon} name=${ICONS[result.type] ?? result.type} />
      <b class="clip"><${Marked} text=${result.title} question=${question} /></b>
      <small>${facts.filter(Boolean).join(" · ")}</small>
      ${result.excerpt && html`<p><${Marked} text=${result.excerpt} question=${question} /></p>`}
    </a>`;
}

export function Search({ question, until, hasSessions }) {
  const input = useRef();
  const [chosen, choose] = useState(0);
  const open = Boolean(question.trim());
  const answer = useApi(
    open && "search",
    { q: question, until, all_notes: 1 },
    { loose: ["q", "until"], delay: 180 },
  );
  const results = answer.data?.results ?? [];
  const close = () => {
    adjust({ q: null });
    input.current.blur();
  };
  useKeys({ "/": () => input.current.select() });
  useEffect(() => choose(0), [answer.data]);
  useEffect(() => {
    document.getElementById(`result-${chosen}`)?.scrollIntoView({ block: "nearest" });
  }, [chosen]);

  function press(event) {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && results.length) choose((chosen + step + results.length) % results.length);
    else if (event.key === "Escape") close();
    else if (event.key === "Enter" && !answer.loading)
      document.getElementById(`result-${chosen}`)?.click();
    else return;
    event.preventDefault();
  }

  return html`
    <div class="search" role="search">
      ${open && html`<div class="veil" onClick=${close} />`}
      <label class="field">
        <${Icon} name="search" />
        <input ref=${input} type="search" role="combobox" value=${question} autocomplete="off"
          placeholder=${t("search.prompt")} aria-label=${t("keys.search")}
            aria-expanded=${String(open)}
          aria-controls="results"
            aria-activedescendant=${results.length ? `result-${chosen}` : null}
          onInput=${({ target }) => adjust({ q: target.value || null })} onKeyDown=${press} />
        <kbd>/</kbd>
      </label>
      ${
        open &&
        html`
        <div id="results" role="listbox" aria-busy=${String(answer.loading)}
          onClick=${() => input.current.blur()}>
          ${!hasSessions && html`<${NoSessions} />`}
          ${!answer.data && html`<${Waiting} on=${answer} />`}
          ${answer.data && !results.length && html`<p class="hint">${t("search.nothing")}</p>`}
          ${results.map(
            (result, n) => html`
              <${Result} id="result-${n}" result=${result} question=${question}
                aria-selected=${String(n === chosen)} />`,
          )}
        </div>`
      }
    </div>`;
}
