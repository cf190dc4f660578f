import { language, t } from "../core/i18n.js";
import { useKeys } from "../core/keys.js";
import { prefer, preference } from "../core/preferences.js";
import { href, VIEWS } from "../core/route.js";
import { html, useRef } from "../core/ui.js";
import { Icon, IconButton } from "./icon.js";
import { Search } from "./search.js";

const SHORTCUTS = {
  views: ["1", "2", "3", "4", "5"],
  search: ["/"],
  move: ["j", "k"],
  line: ["↑", "↓"],
  choose: ["Enter"],
  file: ["f"],
  back: ["Esc"],
  play: ["p"],
  step: [",", "."],
  theme: ["t"],
};
const { dataset } = document.documentElement;
dataset.theme = preference("theme") ?? "";

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (dataset.theme || system) === "dark" ? "light" : "dark";
  dataset.theme = next === system ? "" : next;
  prefer("theme", dataset.theme);
}

function switchLanguage() {
  prefer("language", language === "en" ? "zh" : "en");
  location.reload();
}

export function Header({ route, name, hasSessions }) {
  const help = useRef();
  const showHelp = () => help.current.showModal();
  useKeys({ t: switchTheme, "?": showHelp });
  return html`
    <header class="top">
      <a class="brand" href="#/story">
        <img src="icon.svg" alt="" /><b>lore</b><span class="clip">${name}</span></a>
      <nav aria-label=${t("views")}>
        ${VIEWS.map(
          (view) => html`
            <a href=${href(view)} title=${t(view)}
              aria-current=${view === route.view ? "page" : null}>
              <${Icon} name=${view} /><span>${t(view)}</span>
            </a>`,
        )}
      </nav>
      <${Search} question=${route.q ?? ""} until=${route.until} hasSessions=${hasSessions} />
      <button class="tool" onClick=${switchLanguage}>${t("otherLanguage")}</button>
      <${IconButton} name="theme" label=${t("theme")} onClick=${switchTheme} />
      <${IconButton} name="keys" label=${t("keys")} aria-haspopup="dialog" onClick=${showHelp} />
      <dialog ref=${help} aria-label=${t("keys")} onClick=${() => help.current.close()}>
        <h2>${t("keys")}<${IconButton} name="close" label=${t("close")} /></h2>
        ${Object.entries(SHORTCUTS).map(
          ([action, keys]) => html`
            <p>${t(`keys.${action}`)}<span>${keys.map(
              (key) => html`
              <kbd>${key}</kbd>`,
            )}</span></p>`,
        )}
      </dialog>
    </header>`;
}
