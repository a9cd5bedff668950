import { call, counted, element, make, recall, remember } from "./common.js";
import { takeDocuments, warningItem } from "./documents.js";
import { corrections, Draft, storeCorrections } from "./draft.js";

const PAUSE_MILLISECONDS = 300;
const ALTERNATIVES = 3;
const AUTO = "auto";

const [source, target, text, translation, key] = ["source", "target", "text", "translation", "key"].map(element);
let [settings, languages] = [{}, []];
let draft = new Draft("", {});
// The box whose caret chooses the sentence, and the translation that is due or under way.
let [caretBox, timer, pending] = [text, undefined, null];
// What went wrong, and what was just done. Any change ends the news.
let [problem, news] = ["", ""];
// The last swap, so that swapping back restores what was typed.
let lastSwap = null;
let swaps = Promise.resolve();

const chosen = () => ({ source: source.value, target: target.value });
const nameOf = (code) => languages.find((language) => language.code === code)?.name ?? code;
const targetsOf = (code) => languages.filter((each) => [AUTO, each.code].includes(code)).flatMap((each) => each.targets);
const hasChosenLanguages = () => draft.asked.source === source.value && draft.asked.target === target.value;
const isCurrent = () => Boolean(draft.reply) && draft.text === text.value && hasChosenLanguages();
const unsaved = (some) => [...some].filter((correction) => !correction.isSaved);

function status() {
  const count = settings.suggestions ? unsaved(draft.corrections).length : 0;
  const detected = isCurrent() && draft.reply.detectedLanguage?.language;
  return [
    detected && `This seems to be ${nameOf(detected)}${detected === target.value ? " already" : ""}.`,
    count ? `${counted(count, "correction")} not saved yet.` : isCurrent() && draft.reply.fromMemory && "From the translation memory.",
  ].filter(Boolean).join(" ");
}

function render() {
  if (translation.value !== draft.value) translation.value = draft.value;
  translation.readOnly = !settings.suggestions || !draft.rows.length;
  translation.ariaBusy = String(Boolean(text.value.trim()) && !isCurrent() && !problem);
  element("copy").disabled = !isCurrent() || !translation.value;
  element("save").disabled = !unsaved(draft.corrections).length;
  const from = source.value === AUTO ? draft.languages.source : source.value;
  element("swap").disabled = !targetsOf(target.value).includes(from) || from === target.value;
  element("status").textContent = problem || news || status();
  element("status").classList.toggle("error", Boolean(problem));
  const warnings = draft.rows.flatMap((row) => row.warnings.map((each) => ({ ...each, source: row.source })));
  element("warning-count").textContent = counted(warnings.length, "warning");
  showList("warnings", warnings.map((each) => warningItem(each, draft.languages.source)));
  const shown = draft.corrections;
  showList("aside", unsaved(corrections).filter((each) => each.isTyped && !shown.includes(each)).map(asideItem));
  renderWordings();
  fitBoxes();
}

// A list is left alone while it says the same, so that its buttons keep the focus.
function showList(id, items) {
  const list = element(id).querySelector("ul");
  element(id).hidden = !items.length;
  if (list.textContent !== items.map((item) => item.textContent).join("")) list.replaceChildren(...items);
}

function asideItem(correction) {
  const discard = () => {
    corrections.delete(correction);
    storeCorrections();
    render();
  };
  return make("li", {},
    make("span", {}, make("q", { dir: "auto", textContent: correction.q }), ` in ${nameOf(correction.target)}: `,
      make("b", { dir: "auto", textContent: correction.s })),
    make("button", { textContent: "Save", onclick: () => save([correction]) }),
    make("button", { textContent: "Discard", onclick: discard }));
}

function fitBoxes() {
  const [top, boxes] = [scrollY, [text, translation]];
  for (const box of boxes) box.style.minHeight = "";
  const heights = boxes.map((box) => box.scrollHeight + 2);
  boxes.forEach((box, n) => (box.style.minHeight = `${heights[n]}px`));
  element("editor").classList.toggle("long", Math.max(...heights) > 0.6 * innerHeight);
  scrollTo(scrollX, top);
}

function renderWordings() {
  const caret = caretBox.selectionStart;
  const row = isCurrent() && (caretBox === text ? draft.rowInText(caret) : draft.rowInTranslation(caret));
  if (row && !row.wordings && draft.languages.source !== target.value) {
    row.wordings = [row.translation];
    call("translate", { ...draft.languages, q: row.source, alternatives: ALTERNATIVES }).then((reply) => {
      row.wordings = [...new Set([row.translation, reply.translatedText, ...reply.alternatives])];
      renderWordings();
    }, () => {}); // The translation stands without them.
  }
  const [wordings, choices] = [row?.wordings ?? [], element("choices")];
  element("wordings").hidden = wordings.length < 2;
  if (choices.wordings !== wordings) {
    element("sentence").textContent = row?.source ?? "";
    choices.wordings = wordings;
    choices.replaceChildren(...wordings.map((wording) => {
      const onchange = () => {
        draft.choose(row, wording);
        changed(() => translation.setSelectionRange(draft.offsetOf(row), draft.offsetOf(row)));
      };
      return make("label", { dir: "auto" }, make("input", { type: "radio", name: "wording", onchange }), make("span", { textContent: wording }));
    }));
  }
  choices.querySelectorAll("input").forEach((input, n) => (input.checked = row.shown === row.lead + wordings[n] + row.trail));
}

// Show a change of the draft. `placeCaret` runs once the box has the new text.
function changed(placeCaret) {
  [problem, news] = ["", ""];
  if (translation.value !== draft.value) translation.value = draft.value;
  placeCaret?.();
  render();
}

function showDraft(next) {
  const row = draft.rowInTranslation(translation.selectionStart);
  const inside = translation.selectionStart - draft.offsetOf(row);
  draft = next;
  storeCorrections();
  if (translation.value === draft.value) return;
  translation.value = draft.value;
  const same = draft.rows.find((each) => (row?.correction ? each.correction === row.correction : each.source === row?.source));
  if (same) translation.setSelectionRange(draft.offsetOf(same) + inside, draft.offsetOf(same) + inside);
}

async function translate() {
  clearTimeout(timer);
  pending?.abort();
  const [request, q, asked] = [(pending = new AbortController()), text.value, chosen()];
  let reply;
  problem = "";
  try {
    if (q.length > settings.charLimit) {
      throw new Error(`The text is over ${counted(settings.charLimit, "character")}. Drop it here as a file.`);
    }
    if (q.trim()) reply = await call("translate", { ...asked, q, sentences: true }, request.signal);
    else if (settings.keyRequired && !key.value.trim()) problem = "Enter this server's key above.";
  } catch (error) {
    if (!request.signal.aborted) problem = error.message;
  }
  if (request.signal.aborted) return; // A slow answer must not replace a later one.
  if (reply || draft.text !== q) showDraft(new Draft(q, asked, reply));
  render();
}

// The text, the languages or the key have changed.
function ask(pause = 0) {
  clearTimeout(timer);
  pending?.abort();
  remember("sessionStorage", "text", text.value);
  if (!draft.reply || !hasChosenLanguages()) showDraft(new Draft(text.value, chosen()));
  timer = setTimeout(translate, pause);
  changed();
}

function chooseLanguages(from, to) {
  const offer = (select, choices, wanted) =>
    select.replaceChildren(...choices.map(({ code, name }) => new Option(name, code, false, code === wanted)));
  offer(source, [...languages.filter((each) => each.targets.length), { code: AUTO, name: "Detect language" }], from);
  offer(target, languages.filter(({ code }) => targetsOf(source.value).includes(code)), to);
  text.lang = source.value === AUTO ? "" : source.value;
  translation.lang = element("choices").lang = target.value;
  for (const kind of ["sessionStorage", "localStorage"]) remember(kind, "languages", chosen());
  ask();
}

async function swap() {
  const isUndone = lastSwap?.after === JSON.stringify([text.value, chosen()]) && !draft.corrections.length;
  let next = lastSwap?.before;
  if (!isUndone) {
    // The translation of exactly this text must be there first.
    while (text.value.trim() && !isCurrent()) {
      await translate();
      if (problem) return;
    }
    const from = source.value === AUTO ? draft.languages.source : source.value;
    if (!targetsOf(target.value).includes(from)) return;
    next = { text: text.value.trim() && draft.value, source: target.value, target: from };
  }
  const before = { text: text.value, ...chosen() };
  text.value = next.text;
  chooseLanguages(next.source, next.target);
  lastSwap = { before, after: JSON.stringify([text.value, chosen()]) };
}

async function save(some) {
  let failure = "";
  element("save").disabled = true;
  for (const correction of some) {
    const { source, target, q, s } = correction;
    await call("suggest", { source, target, q, s }).then(() => (correction.isSaved = true), (error) => (failure = error.message));
    storeCorrections();
  }
  await translate();
  [problem, news] = [failure || problem, failure ? "" : `Saved ${counted(some.length, "correction")}.`];
  render();
}

async function copy() {
  try {
    await navigator.clipboard.writeText(translation.value);
    news = "Copied.";
  } catch {
    translation.select(); // The clipboard's API needs HTTPS or localhost.
    news = document.execCommand("copy") ? "Copied." : "Press Ctrl+C to copy.";
  }
  render();
}

function listen() {
  text.oninput = () => ask(PAUSE_MILLISECONDS);
  text.onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) ? ask() : undefined;
  key.oninput = () => {
    remember("localStorage", "key", key.value.trim());
    ask(PAUSE_MILLISECONDS);
  };
  translation.oninput = () => {
    draft.type(translation.value, translation.selectionStart);
    changed();
  };
  for (const box of [text, translation]) {
    box.onkeyup = box.onclick = () => {
      caretBox = box;
      renderWordings();
    };
  }
  source.onchange = target.onchange = () => chooseLanguages(source.value, target.value);
  element("swap").onclick = () => (swaps = swaps.then(swap));
  element("copy").onclick = copy;
  element("save").onclick = () => save(unsaved(draft.corrections));
  window.onresize = fitBoxes;
  window.onpageshow = (event) => event.persisted && ask();
  window.onbeforeunload = (event) => {
    if (unsaved(corrections).some((correction) => correction.isTyped)) event.preventDefault();
  };
}

try {
  text.value ||= recall("sessionStorage", "text") ?? "";
  key.value = recall("localStorage", "key") ?? "";
  [settings, languages] = await Promise.all([call("frontend/settings"), call("languages")]);
  element("key-field").hidden = !settings.keyRequired;
  element("save").hidden = !settings.suggestions;
  if (settings.keyRequired && !key.value) key.focus();
  listen();
  takeDocuments(settings, chosen);
  const last = recall("sessionStorage", "languages") ?? recall("localStorage", "languages");
  chooseLanguages(last?.source ?? settings.language.source.code, last?.target ?? settings.language.target.code);
} catch (error) {
  problem = error.message;
  render();
}
