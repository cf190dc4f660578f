import { useApi } from "./core/api.js";
import { language, t } from "./core/i18n.js";
import { useKeys } from "./core/keys.js";
import { href, useRoute, VIEWS } from "./core/route.js";
import { html, render, useEffect, useErrorBoundary, useState } from "./core/ui.js";
import { Header } from "./parts/header.js";
import { Failure, Loading } from "./parts/states.js";
import { Timeline } from "./parts/timeline.js";

// A view's code is fetched when it is first shown, so that Story does not wait for D3.
function useView(name) {
  const [views, setViews] = useState({});
  useEffect(() => {
    import(`./${name}/view.js`).then(
      ({ View }) => setViews((known) => ({ ...known, [name]: { View } })),
      (error) => setViews((known) => ({ ...known, [name]: { error } })),
    );
  }, [name]);
  return views[name] ?? {};
}

function App() {
  const route = useRoute();
  const overview = useApi("overview");
  const { View, error: missing } = useView(route.view);
  const [crash, recover] = useErrorBoundary();
  const error = overview.error ?? missing ?? crash;
  const name = overview.data?.name;
  useEffect(recover, [route]);
  useEffect(() => {
    document.title = [t(route.view), name, "lore"].filter(Boolean).join(" · ");
  }, [route.view, name]);
  useKeys(Object.fromEntries(VIEWS.map((view, n) => [n + 1, () => location.assign(href(view))])));

  let content = html`<${Loading} />`;
  if (error) content = html`<${Failure} error=${error} />`;
  else if (View && overview.data)
    content = html`<${View} route=${route} overview=${overview.data} />`;
  return html`
    <${Header} route=${route} name=${name} />
    <main data-view=${route.view}>${content}</main>
    ${
      overview.data?.timeline &&
      html`
      <${Timeline} ...${overview.data.timeline} until=${route.until} />`
    }`;
}

document.documentElement.lang = language;
render(html`<${App} />`, document.getElementById("app"));
