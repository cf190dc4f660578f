import { useApi, useStopped } from "./core/api.js";
import { language, t } from "./core/i18n.js";
import { useKeys, usePageKeys } from "./core/keys.js";
import { lazy } from "./core/lazy.js";
import { href, useRoute, VIEWS } from "./core/route.js";
import { html, render, useEffect, useErrorBoundary } from "./core/ui.js";
import { Header } from "./parts/header.js";
import { agentNames } from "./parts/labels.js";
import { Banner, Failure } from "./parts/states.js";
import { Timeline } from "./parts/timeline.js";

const COMPONENTS = Object.fromEntries(
  VIEWS.map((name) => [name, lazy(async () => (await import(`./${name}/view.js`)).View)]),
);

function App() {
  const route = useRoute();
  const overview = useApi("overview");
  const stopped = useStopped();
  const [crash, recover] = useErrorBoundary();
  const error = overview.error ?? crash;
  const name = overview.data?.name;
  for (const entry of Object.entries(overview.data?.agents ?? {})) agentNames.set(...entry);
  useEffect(() => {
    if (crash) recover();
  }, [route]);
  useEffect(() => {
    document.title = [t(route.view), name, "lore"].filter(Boolean).join(" · ");
  }, [route.view, name]);
  usePageKeys();
  useKeys(Object.fromEntries(VIEWS.map((view, n) => [n + 1, () => location.assign(href(view))])));

  // A view does not wait for the overview, so it must do without one at first.
  const content = error
    ? html`<${Failure} error=${error} />`
    : html`<${COMPONENTS[route.view]} route=${route} overview=${overview.data ?? {}} />`;
  return html`
    <${Header} route=${route} name=${name} hasSessions=${overview.data?.sessions !== 0} />
    ${stopped && html`<${Banner} text=${t("error.stopped")} role="status" />`}
    <main data-view=${route.view}>${content}</main>
    ${
      overview.data?.timeline &&
      html`
      <${Timeline} ...${overview.data.timeline} until=${route.until}
        byNotes=${route.view === "decisions"} />`
    }`;
}

document.documentElement.lang = language;
render(html`<${App} />`, document.getElementById("app"));
