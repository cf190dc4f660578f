import { useApi } from "../core/api.js";
import { t } from "../core/i18n.js";
import { useKeys, useListKeys } from "../core/keys.js";
import { parentOf } from "../core/paths.js";
import { href } from "../core/route.js";
import { html, useRef, useSize } from "../core/ui.js";
import { Crumbs, Facts } from "../parts/labels.js";
import { Empty, NoSessions, Waiting } from "../parts/states.js";
import { shareOf, Tiles } from "./tiles.js";

export function View({ route: { folder = "", until }, overview }) {
  const stage = useRef();
  const size = useSize(stage);
  const answer = useApi("map", { folder, until }, { loose: ["folder", "until"] });
  const root = answer.data;
  const link = (to) => href("map", { folder: to || null });
  useListKeys(".tile");
  useKeys({ Escape: () => location.assign(link(parentOf(folder))) });

  const blind = overview.sessions === 0;
  let body = html`<${Waiting} on=${answer} />`;
  if (root?.files === 0) {
    body = html`<${Empty} reason=${until ? "early" : folder ? "folder" : "files"} icon="map" />`;
  } else if (root && size) body = html`<${Tiles} root=${root} size=${size} blind=${blind} />`;
  const facts = root && [t("files", root.files), t("lines", root.lines), !blind && shareOf(root)];
  return html`
    <div class="bar-above">
      <${Crumbs} root=${overview.name} path=${folder} link=${link} />
      ${root?.files > 0 && html`<${Facts} of=${facts} />`}
      <p class="legend">
        <small>${t("map.hint")}</small>${t("map.blind")}<i class="ramp" />${t("map.traceable")}</p>
    </div>
    ${blind && html`<${NoSessions} />`}
    <div class="stage treemap" ref=${stage}>${body}</div>`;
}
