// The parts that the screens are built from. Users' text only ever becomes a text node.

import { element, make, shown } from "../page/common.js";
import { t } from "./words.js";

export { make };
export const fill = (parent, ...children) => (parent.replaceChildren(...shown(children)), parent);
export const box = (className, ...children) => make("div", { className }, children);
export const quiet = (...children) => make("p", { className: "quiet" }, children);
export const badge = (kind, text) => make("span", { className: `badge ${kind}` }, text);
export const link = (href, text, className = "") => make("a", { href, className }, text);
export const card = (title, ...children) => make("section", { className: "card" }, title && make("h2", {}, title), children);
export const heading = (title, lead) => [make("h1", { tabIndex: -1, dir: "auto" }, title), lead && make("p", { className: "lead" }, lead)];
export const emptyState = (text, ...actions) => box("empty", make("p", {}, text), actions);
export const waiting = (text) => make("p", { className: "waiting" }, text);
export const labelled = (text, control) => make("label", { className: "field" }, make("span", {}, text), control);
export const ticked = (text, input) => make("label", { className: "tick" }, input, make("span", {}, text));
export const details = (title, ...children) => make("details", {}, make("summary", {}, title), children);
export const bar = (value, label) => make("progress", { max: 1, ariaLabel: label, ...(value === null ? {} : { value }) });

// Text in one of the project's languages.
export const inLanguage = (language) => ({ lang: language.tag, dir: language.direction });
export const written = (language, text, tag = "div") => make(tag, { ...inLanguage(language), className: "text" }, text);
// The head of a column of such text, which lies on the side where its lines start.
export const columnOf = (language, name = language.name) => make("div", { dir: language.direction }, name);
export const columnsOf = ({ source, target }, ...names) => [columnOf(source), ...names.map((name) => columnOf(target, name))];
// What the commands report, which is in English whatever the page's language.
export const reported = (text, tag = "p") => make(tag, { lang: "en", dir: "ltr", className: "reported" }, text);

let newsTimer;

export function tell(text, ...actions) {
  clearTimeout(newsTimer);
  fill(element("news"), text && box("", make("span", {}, text), actions));
  newsTimer = setTimeout(() => element("news").contains(document.activeElement) || fill(element("news")), actions.length ? 15_000 : 5000);
}

export const problem = (text, ...actions) => make("div", { className: "problem", role: "alert" }, make("p", { dir: "auto" }, text), actions);

// Run `work` for a control, once at a time. A failure is shown beside the control, and stays there.
export async function busy(control, work) {
  if (control.ariaBusy === "true") return;
  const group = control.closest(".actions") ?? control;
  if (group.nextElementSibling?.matches(".problem")) group.nextElementSibling.remove();
  control.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    if (group.isConnected) group.after(problem(error.message));
    else tell(error.message);
  } finally {
    control.ariaBusy = null;
  }
}

export function button(text, work, className = "", properties = {}) {
  const made = make("button", { type: "button", className, ...properties }, text);
  made.onclick = () => busy(made, () => work(made));
  return made;
}

export function form(fields, submitText, work, ...otherButtons) {
  const submit = make("button", { className: "primary" }, submitText);
  const onsubmit = (event) => {
    event.preventDefault();
    busy(submit, work);
  };
  return make("form", { onsubmit }, fields, box("actions", submit, otherButtons));
}

// Ask before something that cannot be undone.
export function isSure(question, yes) {
  const dialog = make("dialog", { ariaLabel: question }, make("form", { method: "dialog" }, make("p", { dir: "auto" }, question),
    box("actions", make("button", { autofocus: true }, t("cancel")), make("button", { value: "yes", className: "danger" }, yes))));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

// On a narrow screen each row becomes a block, whose cells show their column's name.
export function table(label, columns, rows, className = "") {
  const cell = (content, n) => {
    const made = make("td", {}, content);
    made.dataset.column = columns[n].textContent ?? columns[n];
    return made;
  };
  const head = columns.map((name) => make("th", { scope: "col" }, name || make("span", { className: "unseen" }, t("actions"))));
  return make("table", { className, ariaLabel: label }, make("thead", {}, make("tr", {}, head)),
    make("tbody", {}, rows.map((cells) => make("tr", {}, cells.map(cell)))));
}

export function pager({ page, pages }, go) {
  if (pages < 2) return null;
  const onchange = () => field.reportValidity() && field.value && busy(field, () => go(field.valueAsNumber));
  const field = make("input", { type: "number", min: 1, max: pages, value: page, onchange });
  return box("actions pager",
    button(t("previous"), () => go(page - 1), "", { disabled: page === 1 }),
    make("label", {}, t("page"), " ", field, " ", t("of_pages", { pages })),
    button(t("next"), () => go(page + 1), "", { disabled: page === pages }));
}

export function searchField(label, search) {
  let timer;
  const field = make("input", { type: "search", dir: "auto", ariaLabel: label, placeholder: label });
  field.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => search().catch((error) => tell(error.message)), 200);
  };
  return field;
}

// Wrap a request so that only its latest call gives an answer. The others give null.
export function latest(request) {
  let calls = 0;
  return async (...given) => {
    const [own, reply] = [++calls, await request(...given)];
    return own === calls ? reply : null;
  };
}

// The files of a folder, each with its `place`, since folders' names may tell their languages.
async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [Object.assign(await new Promise((...ends) => entry.file(...ends)), { place: entry.fullPath })];
  const [reader, files] = [entry.createReader(), []];
  for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    files.push(...(await Promise.all(some.map(filesIn))).flat());
  }
  return files;
}

const dropped = (item) => (item.webkitGetAsEntry()?.isDirectory ? filesIn(item.webkitGetAsEntry()) : item.getAsFile() ?? []);

export function fileChooser(text, take) {
  const input = make("input", { type: "file", multiple: true, className: "unseen" });
  input.onchange = () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) take(files);
  };
  return make("label", { className: "button" }, text, input);
}

// Files may be dropped anywhere on the screen that has this zone.
export function dropZone(text, note, take, signal) {
  const zone = box("drop", make("p", {}, text), fileChooser(t("choose_files"), take), note);
  for (const kind of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(kind, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", kind === "dragover");
      if (kind === "drop") Promise.all([...event.dataTransfer.items].map(dropped)).then((files) => take(files.flat()), (error) => tell(error.message));
    }, { signal });
  }
  return zone;
}
