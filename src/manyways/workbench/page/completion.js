// The model's way to go on from what has been typed, shown in grey behind the text.

import { box, button, fill, make, written } from "./parts.js";
import { t } from "./words.js";

const PAUSE_MILLISECONDS = 120;
// Scripts without spaces have words too, so the browser finds their ends.
const segmenter = Intl.Segmenter && new Intl.Segmenter(undefined, { granularity: "word" });

function firstWord(text) {
  const word = segmenter && [...segmenter.segment(text)].find((each) => each.isWordLike);
  const start = text.slice(0, word ? word.index + word.segment.length : 0);
  return start + text.slice(start.length).match(word ? /^(?:[^\s\p{L}\p{N}]\S*)? ?/u : /^\s*\S* ?/)[0];
}

export class Completion {
  // `ask` gives the rest of the sentence for a prefix. `replace` puts text in the field.
  constructor(field, ghost, language, ask, replace) {
    Object.assign(this, { field, ghost, language, ask, replace, whole: "", isAsking: false, isWanted: false });
    [this.part, this.spoken] = [box("completion"), make("span", { className: "unseen", ariaLive: "polite" })];
  }

  get prefix() {
    return this.field.value.slice(0, this.field.selectionStart);
  }

  get isAtEnd() {
    return this.field.selectionStart === this.field.value.length;
  }

  get rest() {
    const fits = this.isWanted && this.whole.startsWith(this.prefix) && this.whole.trim() !== this.field.value.trim();
    return fits ? this.whole.slice(this.prefix.length) : "";
  }

  // The text has changed. While the user types what was suggested, the model need not be asked.
  typed() {
    this.isWanted = true;
    clearTimeout(this.timer);
    if (!this.whole || !this.whole.startsWith(this.prefix)) this.timer = setTimeout(() => this.#request(), PAUSE_MILLISECONDS);
    this.show();
  }

  dismiss() {
    this.isWanted = false;
    this.show();
  }

  async #request() {
    if (this.isAsking || !this.isWanted) return;
    const { prefix } = this;
    this.isAsking = true;
    this.whole = prefix + (await this.ask(prefix).catch(() => "")); // Typing goes on without it.
    this.isAsking = false;
    if (prefix !== this.prefix && !this.whole.startsWith(this.prefix)) this.#request();
    this.spoken.textContent = this.rest && t("suggested", { text: this.rest });
    this.show();
  }

  takeWord() {
    if (!(this.rest && this.isAtEnd)) return false;
    this.replace(firstWord(this.rest), this.prefix.length, this.field.value.length);
    return true;
  }

  takeAll() {
    if (this.rest) this.replace(this.rest, this.prefix.length, this.field.value.length);
  }

  show() {
    const { rest, isAtEnd } = this;
    this.ghost.textContent = isAtEnd ? rest : "";
    const state = rest && (isAtEnd ? "end" : rest);
    if (state === this.state) return;
    this.state = state;
    const key = (name) => make("kbd", { dir: "ltr" }, name);
    const all = button([t(isAtEnd ? "take_all" : "replace_rest"), key("Shift+Enter")], () => this.takeAll(), "plain");
    fill(this.part, rest && !isAtEnd && written(this.language, `…${rest}`),
      rest && box("actions", isAtEnd && button([t("take_word"), key("Tab")], () => this.takeWord(), "plain"), all));
  }
}
