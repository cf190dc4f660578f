import { usePages } from "../core/api.js";
import { t } from "../core/i18n.js";
import { baseName, parentOf } from "../core/paths.js";
import { here, href } from "../core/route.js";
import { classes, html, useEffect, useState } from "../core/ui.js";
import { Icon } from "../parts/icon.js";
import { More, Waiting } from "../parts/states.js";

function Entry({ entry: { path, folder, written }, current, searching }) {
  return html`
    <a class=${classes("entry", { written })} title=${path}
      aria-current=${path === current ? "true" : null}
      href=${folder ? here({ folder: path }) : href("code", { file: path })}>
      <${Icon} name=${folder ? "folder" : "file"} />
      <span class="clip">${baseName(path)}${
        searching &&
        html`
        <small>${parentOf(path)}</small>`
      }</span>
    </a>`;
}

export function Files({ route }) {
  const [words, setWords] = useState("");
  const folder = route.folder ?? parentOf(route.file);
  const searching = Boolean(words.trim());
  const list = usePages(
    "files",
    { ...(searching ? { q: words } : { folder }), until: route.until },
    { loose: ["q", "until"] },
  );

  useEffect(() => {
    document.querySelector(".entry[aria-current]")?.scrollIntoView({ block: "nearest" });
  }, [list.data]);

  function press(event) {
    if (event.isComposing) return;
    if (event.key === "Enter" && searching && !list.loading && list.items.length) {
      location.assign(href("code", { file: list.items[0].path }));
    } else if (event.key !== "Escape") return;
    setWords("");
    event.target.blur();
  }

  return html`
    <nav class="files" aria-label=${t("code.files")}>
      <label class="field">
        <${Icon} name="search" />
        <input type="search" value=${words} placeholder=${t("code.filter")}
          aria-label=${t("code.filter")}
          onInput=${({ target }) => setWords(target.value)} onKeyDown=${press} />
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
          <${Entry} key=${x.path} entry=${x} current=${route.file} searching=${searching} />`,
        )}
        <${More} of=${list} />
      </div>
    </nav>`;
}
