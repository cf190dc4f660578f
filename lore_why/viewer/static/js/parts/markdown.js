// Markdown is parsed to tokens and drawn from them. HTML stays text, and links lead nowhere.
import { Lexer } from "../../vendor/marked/marked.esm.js";
import { bracketed, Found, marker } from "../core/passage.js";
import { href } from "../core/route.js";
import { h, html, useMemo } from "../core/ui.js";

const LONGEST_PARSED = 40_000;
const TAGS = {
  paragraph: "p",
  heading: "h4",
  blockquote: "blockquote",
  strong: "strong",
  em: "em",
  del: "del",
};

function withNoteLinks(text, { titles, mark }) {
  return text.split(/(\[\[[^[\]]+\]\])/).map((part, n) => {
    const id = part.slice(2, -2).toLowerCase();
    const known = n % 2 && Object.keys(titles).find((other) => other.startsWith(id));
    return known
      ? html`<a href=${href("decisions", { note: known })}>${titles[known]}</a>`
      : mark(part);
  });
}

function draw(token, page) {
  const { mark } = page;
  const inner = ({ tokens }) => tokens.map((child) => draw(child, page));
  const row = (cells, tag) => html`<tr>${cells.map((cell) => h(tag, null, inner(cell)))}</tr>`;
  switch (token.type) {
    case "space":
      return null;
    case "br":
    case "hr":
      return h(token.type);
    case "escape":
      return token.text;
    case "text":
      return token.tokens ? inner(token) : withNoteLinks(token.raw, page);
    case "codespan":
      return html`<code>${mark(token.text)}</code>`;
    case "code":
      return html`<pre>${mark(token.text)}</pre>`;
    case "list": {
      const items = token.items.map((item) => html`<li>${inner(item)}</li>`);
      return token.ordered ? html`<ol start=${token.start}>${items}</ol>` : html`<ul>${items}</ul>`;
    }
    case "table":
      return html`
        <table>${row(token.header, "th")}${token.rows.map((cells) => row(cells, "td"))}</table>`;
    default:
      return token.type in TAGS ? h(TAGS[token.type], null, inner(token)) : mark(token.raw);
  }
}

/** `titles` names the notes, by id, that `[[id]]` may link to. `excerpt` is marked. */
export function Markdown({ text, titles, excerpt }) {
  return useMemo(() => {
    const plain = html`<div class="prose plain"><${Found} text=${text} excerpt=${excerpt} /></div>`;
    if (text.length > LONGEST_PARSED) return plain;
    const page = { titles: titles ?? {}, mark: excerpt ? marker() : (piece) => piece };
    try {
      const source = excerpt ? bracketed(text, excerpt) : text;
      const tokens = Lexer.lex(source, { gfm: true, breaks: !titles });
      return html`<div class="prose">${tokens.map((token) => draw(token, page))}</div>`;
    } catch {
      return plain; // nested deeper than the stack allows
    }
  }, [text, titles, excerpt]);
}
