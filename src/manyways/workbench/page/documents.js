// The list of documents, and the screen on which one is translated.

import { sentenceList } from "./editor.js";
import { bar, box, button, card, details, dropZone, emptyState, fill, heading, isSure, latest, link, make, pager, problem, quiet, reported, searchField, tell, ticked, waiting } from "./parts.js";
import { listed, loadWords, t } from "./words.js";

const doneOf = ({ done, sentences }) => [bar(done / (sentences || 1), t("progress")), make("span", { className: "quiet" }, t("done_of", { done, count: sentences }))];

export async function documentsScreen(context) {
  const { api, workspace, project } = context;
  const [list, result] = [make("div"), make("div")];
  const open = (name) => (location.hash = context.href("translate", name));

  function item({ name, error, ...counts }) {
    const remove = async () => {
      if (!(await isSure(t("remove_document_sure", { name }), t("remove")))) return;
      await api.post("/documents/remove", { name });
      await load();
      tell(t("removed"));
    };
    return make("li", { className: "document" }, make("a", { href: context.href("translate", name) }, make("bdi", {}, name)),
      error ? problem(error) : box("done-of", doneOf(counts)),
      box("actions", button(t("remove"), remove, "plain", { ariaLabel: t("remove_named", { name }) })));
  }

  async function load() {
    const { documents } = await api.get("/documents");
    fill(list, documents.length > 0 && card(t("your_documents"), make("ul", { className: "rows" }, documents.map(item))));
  }

  // Each file is sent alone, so that one which cannot be read does not hold up the others.
  async function add(files) {
    const [names, problems] = [[], []];
    for (const file of files) {
      fill(result, waiting(t("reading", { names: file.name })));
      await api.upload("/documents", [file], workspace).then((reply) => names.push(...reply.names), (error) => problems.push(problem(error.message)));
    }
    fill(result, problems);
    if (context.signal.aborted) return;
    if (files.length === 1 && names.length) open(names[0]);
    else await load().catch((error) => tell(error.message));
  }

  await load();
  const formats = details(t("which_files"), quiet(t("formats", { formats: listed(workspace.document_formats) })));
  const addPageWords = async () => open((await api.post("/documents/page-words")).names[0]);
  return [
    heading(t("tab_translate"), t("documents_lead")),
    !project.in_use && box("next", make("p", {}, t("no_model_yet")), link(context.href("train"), t("go_train"), "button")),
    list,
    card(t("add_document"), dropZone(t("drop_document", { language: project.source.name }), formats, add, context.signal), result,
      project.source.tag.split("-")[0] === "en" && box("actions", button(t("translate_page", { language: project.target.name }), addPageWords, "plain"))),
  ];
}

function downloads(context, name, isPageWords) {
  const { api, project, signal } = context;
  const state = make("div", { ariaLive: "polite" });

  async function withDrafts() {
    try {
      for (let left = 1, most = 0; left && !signal.aborted; ) {
        ({ left } = await api.post("/document/draft", { name }));
        most = Math.max(most, left);
        fill(state, left > 0 && box("done-of", bar(1 - left / most, t("progress")), make("span", { className: "quiet", ariaHidden: "true" }, t("drafts_left", { count: left }))));
      }
      if (!signal.aborted) await api.download("/document/download", { name, drafts: true });
    } finally {
      fill(state);
    }
  }

  const usePageWords = async () => {
    await loadWords((await api.post("/documents/page-language")).tag);
    await context.reload();
  };
  return Object.assign(details(t("download"),
    box("columns",
      make("div", {}, box("actions", button(t("download_confirmed"), () => api.download("/document/download", { name }))), quiet(t("download_confirmed_note"))),
      project.in_use && make("div", {}, box("actions", button(t("download_drafts"), withDrafts)), quiet(t("download_drafts_note")))),
    state, isPageWords && box("actions", button(t("use_page_words"), usePageWords, "primary"))), { className: "download" });
}

export async function documentScreen(context, name) {
  const [list, progress, finished, request] = [make("div"), box("done-of"), make("div"), latest(context.api.get)];
  const onlyOpen = make("input", { type: "checkbox", onchange: () => load(1).catch((error) => tell(error.message)) });
  const search = searchField(t("search_document"), () => load(1));
  let sentences;

  function count(counts) {
    fill(progress, doneOf(counts));
    fill(finished, counts.done === counts.sentences && box("next", make("p", {}, t("all_confirmed")),
      button(t("download"), () => context.api.download("/document/download", { name }), "primary"), link(context.href("improve"), t("go_improve"), "button")));
  }

  async function load(page) {
    const reply = await request("/document", { name, page, search: search.value, only_open: onlyOpen.checked });
    if (!reply) return null;
    const go = (next) => load(next).then(() => sentences.focus());
    // After a page's last sentence comes the next page, or else the first that is still to do.
    const atEnd = ({ done, sentences: all }) => {
      if (done === all) return finished.querySelector("button").focus();
      return go(reply.page < reply.pages && !onlyOpen.checked ? reply.page + 1 : 0);
    };
    sentences?.close();
    sentences = sentenceList(context, reply.rows, { onConfirmed: count, atEnd });
    count(reply);
    fill(list, reply.total ? [sentences.parts, pager(reply, go)] : emptyState(t("nothing_found")));
    return reply;
  }

  const first = await load(0);
  const inUse = context.project.versions.find((version) => version.number === context.project.in_use);
  context.whenShown = () => first.done > 0 && first.done < first.sentences && sentences.focus();
  return [
    link(context.href("translate"), t("back_to_documents"), "back"),
    box("title-row", heading(name), progress),
    inUse && quiet(t("in_use_is", { number: inUse.number }), " ", t(`band_${inUse.band}_note`)),
    first.notices.map((text) => box("warning", reported(text))),
    first.kept > 0 && quiet(t("kept_translations", { count: first.kept })),
    finished,
    box("toolbar", search, ticked(t("only_open"), onlyOpen), downloads(context, name, first.is_page_words)),
    list,
  ];
}
