import { usePages } from "../core/api.js";
import { t } from "../core/i18n.js";
import { baseName, parentOf } from "../core/paths.js";
import { here, href } from "../core/route.js";
import { classes, html, useEffect, useState } from "../core/ui.js";
import { Icon } from "../parts/icon.js";
import { More, Waiting } from "../parts/states.js";

function Entry({ entry: { path, folder, written }, current, searching, line, leave }) {
  return html`
    <a class=${classes("entry", { written })} title=${path} onClick=${!folder && leave}
      aria-current=${path === current ? "true" : null}
      href=${folder ? here({ folder: path }) : href("code", { file: path, line })}>
      <${Icon} name=${folder ? "folder" : "file"} />
      <span class="clip">${baseName(path)}${
        searching &&
        html`
        <small>${parentOf(path)}</small>`
      }</span>
    </a>`;
}

/** `leave` is called once a file is chosen. */
export function Files({ route, leave }) {
  const [typed, setTyped] = useState("");
  const [, words, line] = typed.trim().match(/^(.*?)(?::(\d*)(?:[:-]\d*)?)?$/);
  const folder = route.folder ?? parentOf(route.file);
  const searching = Boolean(words);
  const list = usePages(
    "files",
    { ...(searching ? { q: words } : { folder }), until: route.until },
    { loose: ["q", "until"] },
  );
  const [chosen, choose] = useState(0);
  const [entered, setEntered] = useState(false); // Enter may come before the list does
  const current = searching ? list.items[chosen]?.path : route.file;

  useEffect(() => {
    document.querySelector(".entry[aria-current]")?.scrollIntoView({ block: "nearest" });
  }, [list.data, chosen]);
  useEffect(() => {
    if (!entered || list.loading) return;
    setEntered(false);
    if (!current) return;
    location.assign(searching ? href("code", { file: current, line }) : here({ line }));
    close();
    leave();
  }, [entered, list.loading]);

  function type(text) {
    setTyped(text);
    choose(0);
  }

  function close() {
    type("");
    document.activeElement.blur();
  }

  function press(event) {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && searching) choose(Math.max(Math.min(chosen + step, list.items.length - 1), 0));
    else if (event.key === "Enter") setEntered(searching || Boolean(line));
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  }

  return html`
    <nav class="files" aria-label=${t("code.files")}>
      <label class="field">
        <${Icon} name="search" />
        <input type="search" value=${typed} placeholder=${t("code.filter")}
          aria-label=${t("code.filter")}
          onInput=${({ target }) => type(target.value)} onKeyDown=${press} />
        <kbd>f</kbd>
      </label>
      <div class="scroll" aria-busy=${String(list.loading)}>
        ${
          !searching &&
          folder &&
          html`<a class="entry up" href=${here({ folder: parentOf(folder) })}>
            <${Icon} name="back" /><span class="clip">${baseName(folder)}</span></a>`
        }
        ${!list.data && html`<${Waiting} on=${list} />`}
        ${list.data?.total === 0 && html`<p class="hint">${t("code.noMatch")}</p>`}
        ${list.items.map(
          (x) => html`
          <${Entry} key=${x.path} entry=${x} current=${current} searching=${searching}
            line=${line || null} leave=${leave} />`,
        )}
        <${More} of=${list} />
      </div>
    </nav>`;
}
