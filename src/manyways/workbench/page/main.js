// The frame of the page, and which screen it shows. A screen is a function of a context.

import { element } from "../page/common.js";
import { documentScreen, documentsScreen } from "./documents.js";
import { improveScreen } from "./improve.js";
import { glossaryScreen, pairsScreen } from "./pairs.js";
import { box, button, fill, heading, labelled, link, make, problem, quiet, tell, waiting } from "./parts.js";
import { projectsScreen } from "./projects.js";
import { server, serverAt } from "./server.js";
import { isBusy, trainScreen } from "./training.js";
import { versionScreen } from "./versions.js";
import { loadWords, percent, t } from "./words.js";

const POLL_MILLISECONDS = 1000;
// For each tab, its screen, and the screen of one of its items.
const TABS = {
  pairs: [pairsScreen],
  train: [trainScreen, versionScreen],
  translate: [documentsScreen, documentScreen],
  improve: [improveScreen],
  glossary: [glossaryScreen],
};
let leaving = new AbortController();

function showTop(context, tab) {
  const running = make("span");
  const tabs = Object.keys(TABS).map((name) => make("a", { href: context.href(name), ariaCurrent: name === tab ? "page" : null }, t(`tab_${name}`)));
  fill(element("top"), box("inside",
    box("names", link("#", "manyways", "brand"), context.project && make("bdi", {}, context.project.name), running),
    context.project && make("nav", { ariaLabel: t("steps") }, tabs)));
  context.listeners.push(() => {
    const version = context.project?.versions.find(isBusy);
    const text = version ? t("training_now", { share: percent(version.fraction ?? 0) }) : "";
    if (running.textContent !== text) fill(running, version && link(context.href("train"), text, "badge busy"));
  });
}

function showBottom({ workspace, project }) {
  const current = document.documentElement.lang;
  const choices = workspace.page_languages.map(({ tag, name }) => new Option(name, tag, false, tag === current));
  const select = make("select", { onchange: () => loadWords(select.value).then(show) }, choices);
  fill(element("bottom"), box("inside",
    quiet(t("footer"), " ", make("bdi", {}, project?.folder ?? workspace.folder)),
    choices.length > 1 && labelled(t("page_language"), select)));
}

// Keep the project's state current: at once after a change, and each second while a version trains.
function follow(context) {
  let timer;
  context.refresh = async (known) => {
    clearTimeout(timer);
    const wasBusy = context.project.versions.filter(isBusy).map((version) => version.number);
    try {
      context.project = known ?? (await context.api.get(""));
    } catch (error) {
      if (!context.signal.aborted) tell(error.message);
    }
    if (context.signal.aborted) return;
    for (const version of context.project.versions) {
      if (version.state === "ready" && wasBusy.includes(version.number)) tell(t("version_ready", { number: version.number }));
    }
    for (const listener of context.listeners) listener();
    clearTimeout(timer);
    if (context.project.versions.some(isBusy)) timer = setTimeout(context.refresh, POLL_MILLISECONDS);
  };
  document.addEventListener("visibilitychange", () => document.hidden || context.refresh(), { signal: context.signal });
}

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const main = element("screen");
  const context = { signal, listeners: [], reload: show, href: () => "#" };
  const slow = setTimeout(() => signal.aborted || fill(main, waiting(t("loading"))), 300);
  let content;
  main.inert = true;
  try {
    const [key, wanted, item] = location.hash.slice(1).split("/").map(decodeURIComponent);
    const tab = Object.hasOwn(TABS, wanted) ? wanted : "pairs";
    context.href = (...parts) => `#${[key, ...parts].map(encodeURIComponent).join("/")}`;
    context.api = serverAt(`api/projects/${encodeURIComponent(key)}`);
    [context.workspace, context.project] = await Promise.all([server.get("/workspace"), key ? context.api.get("") : null]);
    if (signal.aborted) return;
    showTop(context, tab);
    showBottom(context);
    if (key) follow(context);
    content = await (key ? (item && TABS[tab][1]) || TABS[tab][0] : projectsScreen)(context, item);
  } catch (error) {
    if (!context.project && !signal.aborted) showTop(context);
    content = [heading(t("cannot_show")), problem(error.message, button(t("try_again"), show))];
  } finally {
    clearTimeout(slow);
  }
  if (signal.aborted) return;
  fill(main, content).inert = false;
  document.title = [main.querySelector("h1").textContent, context.project?.name, "manyways"].filter(Boolean).join(" · ");
  scrollTo(0, 0);
  main.querySelector("h1").focus({ preventScroll: true });
  context.refresh?.(context.project);
  context.whenShown?.();
}

// A file that misses every drop zone must not take the page's place.
for (const kind of ["dragover", "drop"]) {
  window.addEventListener(kind, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
}
await loadWords();
window.onhashchange = show;
show();
