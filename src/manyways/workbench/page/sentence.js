// One sentence of the editor: its source, its translation, and the help for it while it is active.

import { recall, remember } from "../page/common.js";
import { Completion } from "./completion.js";
import { badge, box, button, fill, inLanguage, make, problem, quiet, reported, ticked, written } from "./parts.js";
import { has, number, percent, t } from "./words.js";

// The source, with its marks set off from its words.
function withCodes({ source, codes }) {
  const parts = [source];
  for (const code of codes) {
    const [rest, at] = [parts.at(-1), parts.at(-1).indexOf(code)];
    if (at >= 0) parts.splice(-1, 1, rest.slice(0, at), make("code", { dir: "ltr" }, code), rest.slice(at + code.length));
  }
  return parts;
}

// Warnings are worded in English. In another language, the page names the kind and the quoted words.
function warningLine({ kind, text }) {
  const parts = text.split(/(“[^”]*”)/).map((part, n) => (n % 2 ? make("bdi", {}, part) : part));
  if (document.documentElement.lang === "en" || !has(`warning_${kind}`)) return reported(parts);
  return make("p", {}, t(`warning_${kind}`), parts.filter((_, n) => n % 2).map((word) => [" ", word]));
}

export class Sentence {
  // `list` is told when this sentence becomes active, is typed in, and is confirmed.
  constructor(context, row, list) {
    const { source, target, folder } = context.project;
    Object.assign(this, { context, row, list, place: { document: row.document, number: row.number } });
    this.storeName = `edits-${folder}`;
    this.storeKey = JSON.stringify([row.document, row.number, row.source]);
    this.field = make("textarea", { ...inLanguage(target), rows: 1, spellcheck: false, ariaLabel: t("translation_of", { number: row.number }) });
    [this.copy, this.ghost, this.state, this.warnings, this.tools] = [make("span"), make("span", { className: "ghost" }), box("state"), make("div"), box("tools")];
    const text = written(source, withCodes(row));
    this.completion = new Completion(this.field, this.ghost, target, async (prefix) => (await this.#ask("complete", { prefix })).rest, this.#insert.bind(this));
    // The copy lies under the field. It gives it its height, and the suggestion its place.
    const mirror = make("div", { ...inLanguage(target), className: "mirror", ariaHidden: "true" }, this.copy, make("wbr"), this.ghost, " ");
    this.item = make("li", { className: "sentence" }, make("span", { className: "number" }, number(row.number)),
      box("source", text, this.#notes()), box("target", box("growing", mirror, this.field), this.state, this.warnings), this.tools);
    [text.id, this.state.id] = ["source", "state"].map((part) => `${part}-${list.nextId()}`);
    this.field.setAttribute("aria-describedby", `${text.id} ${this.state.id}`);
    text.onclick = () => getSelection().isCollapsed && this.field.focus();
    this.field.onfocus = () => list.activate(this);
    this.field.oninput = () => this.#typed();
    this.field.onkeydown = (event) => this.#pressed(event);
    this.field.onclick = this.field.onkeyup = () => this.completion.show();
    // What was typed but not confirmed stays in this browser, with the translation that it changed.
    this.edit = recall("localStorage", this.storeName)?.[this.storeKey] ?? null;
    if (this.edit?.text === row.confirmed) this.#keep(null);
    this.show();
  }

  get isDone() {
    return this.row.confirmed !== null && !this.edit;
  }

  #ask(route, fields) {
    return this.context.api.post(`/sentence/${route}`, { ...this.place, ...fields });
  }

  #notes() {
    const { form, example, notes, repeats } = this.row;
    return [
      this.list.namesDocuments && make("p", { className: "quiet" }, make("bdi", {}, this.row.document)),
      form && quiet(example ? t("form_with_example", { form, example }) : t("form", { form })),
      repeats > 1 && quiet(t("repeats", { count: repeats })),
      notes.map((note) => make("p", { className: "quiet", dir: "auto" }, note)),
    ].filter(Boolean);
  }

  #keep(edit) {
    const { [this.storeKey]: _, ...others } = recall("localStorage", this.storeName) ?? {};
    this.edit = edit;
    remember("localStorage", this.storeName, edit ? { ...others, [this.storeKey]: edit } : others);
  }

  show() {
    const { confirmed, draft } = this.row;
    const value = this.edit?.text ?? confirmed ?? draft?.text ?? "";
    if (this.field.value !== value) this.field.value = value;
    this.copy.textContent = value;
    const unconfirmed = draft ? (draft.is_from_pairs ? "from_pairs" : "draft") : this.context.project.in_use ? "drafting" : "open";
    const state = this.edit ? "edited" : confirmed !== null ? "confirmed" : unconfirmed;
    this.item.dataset.state = state;
    fill(this.state, badge(state, t(`sentence_${state}`)));
    fill(this.warnings, confirmed === null && draft?.warnings.length > 0 && box("warning", make("span", { className: "unseen" }, t("check_this")), draft.warnings.map(warningLine)));
    if (this.takeBack) this.takeBack.hidden = confirmed === null;
  }

  #typed() {
    const { confirmed, draft } = this.row;
    const text = this.field.value;
    this.#keep(text === (confirmed ?? draft?.text ?? "") ? null : { text, seen: this.edit ? this.edit.seen : confirmed });
    this.list.lastTyped = Date.now();
    this.conflict?.querySelector(".warning")?.remove();
    this.show();
    if (this.context.project.in_use) this.completion.typed();
  }

  // Through the browser's own editing where it can be, so that Ctrl+Z undoes it.
  #insert(text, start = this.field.selectionStart, end = this.field.selectionEnd) {
    this.field.focus();
    this.field.setSelectionRange(start, end);
    if (document.execCommand(text ? "insertText" : "delete", false, text)) return;
    this.field.setRangeText(text, start, end, "end");
    this.#typed();
  }

  #replaceAll(text) {
    this.#insert(text, 0, this.field.value.length);
  }

  #pressed(event) {
    if (event.isComposing || event.keyCode === 229) return; // The key belongs to an input method.
    if (event.key === "Escape") this.completion.dismiss();
    else if (event.key === "Enter" && event.shiftKey) this.completion.takeAll();
    else if (event.key === "Enter") this.confirmButton.click();
    else if (event.altKey && ["ArrowDown", "ArrowUp"].includes(event.key)) this.list.step(this, event.key === "ArrowDown" ? 1 : -1);
    else if (!(event.key === "Tab" && !event.shiftKey && this.completion.takeWord())) return;
    event.preventDefault();
  }

  // The grey words are not in the field. Whoever took them for typed would save half a sentence.
  #confirmTyped() {
    if (!this.ghost.textContent.trim() || /\p{Sentence_Terminal}\P{L}*$/u.test(this.field.value)) return this.#confirm(this.field.value);
    this.completion.dismiss();
    return fill(this.conflict, make("p", { className: "warning", role: "alert" }, t("grey_is_not_typed")));
  }

  // Save a translation, or with null take it back.
  async #confirm(text, seen = this.edit ? this.edit.seen : this.row.confirmed) {
    const [before, conflict] = [this.field.value, this.conflict];
    let reply;
    fill(conflict);
    try {
      reply = await this.#ask("confirm", { text, seen, only_here: this.onlyHere.checked });
    } catch (error) {
      if (error.key !== "error_sentence_changed") throw error;
      const { current } = error.values;
      const takeTheirs = () => {
        this.row.confirmed = current;
        this.#keep(null);
        fill(conflict);
        this.show();
        this.field.focus();
      };
      return fill(conflict, problem(error.message, current && written(this.context.project.target, current),
        box("actions", button(t("keep_mine"), () => this.#confirm(text && this.field.value, current)), button(t("take_theirs"), takeTheirs))));
    }
    const isUntouched = this.field.value === before; // The user may have typed on meanwhile.
    this.row = { ...reply.row, draft: reply.row.draft ?? this.row.draft };
    this.#keep(isUntouched && text !== null ? null : { text: this.field.value, seen: this.row.confirmed });
    this.completion.dismiss();
    this.show();
    if (text === null) this.field.focus();
    return this.list.confirmed(this, reply, isUntouched && text !== null);
  }

  activate() {
    const { row } = this;
    const [terms, matches, wordings] = [make("div"), make("div"), make("div")];
    const { source, target, in_use } = this.context.project;
    const option = (text, ...before) => make("li", {}, button([before, written(target, text, "span")], () => this.#replaceAll(text), "option"));
    const options = (title, items) => items.length > 0 && [make("h2", {}, title), make("ul", {}, items)];
    this.confirmButton = button([t("confirm"), make("kbd", { dir: "ltr" }, "Enter")], () => this.#confirmTyped(), "primary");
    this.takeBack = button(t("take_back"), () => this.#confirm(null), "plain", { hidden: row.confirmed === null });
    [this.onlyHere, this.conflict] = [make("input", { type: "checkbox", checked: row.only_here }), make("div")];
    const codes = [...new Set(row.codes)].map((code) => button(code, () => this.#insert(code), "chip", { dir: "ltr" }));
    this.item.classList.add("active");
    fill(this.tools,
      box("help", terms, matches),
      box("help",
        box("actions", this.confirmButton, button(t("clear"), () => this.#replaceAll(""), "plain"), this.takeBack,
          (row.repeats > 1 || row.only_here) && ticked(t("only_here"), this.onlyHere)),
        this.conflict, this.completion.part, this.completion.spoken, codes.length > 0 && [quiet(t("codes_note")), box("actions", codes)], wordings));
    // The sentence can be translated without this help, so its failures are not shown.
    this.#ask("help").then((help) => {
      fill(terms, options(t("tab_glossary"), help.terms.map((term) =>
        make("li", {}, button([written(source, term.source, "span"), written(target, term.target, "b")], () => this.#insert(term.target), "option")))));
      fill(matches, options(t("close_matches"), help.matches.map((match) =>
        option(match.target, make("span", { className: "quiet" }, badge("", t("alike", { share: percent(match.similarity) })), " ", written(source, match.source, "bdi"))))));
    }, () => {});
    // Someone who only passes through a sentence should not keep the model busy.
    this.timer = setTimeout(async () => {
      if (in_use) this.wordings ??= (await this.#ask("wordings").catch(() => ({}))).wordings;
      fill(wordings, options(t("other_wordings"), (this.wordings ?? []).filter((text) => text !== this.field.value).map((text) => option(text))));
    }, this.wordings ? 0 : 250);
  }

  deactivate() {
    clearTimeout(this.timer);
    this.completion.dismiss();
    this.item.classList.remove("active");
    fill(this.tools);
  }
}
