// A list of sentences to translate: which is active, their drafts, and their repeats.

import { box, button, columnOf, fill, make, problem, quiet } from "./parts.js";
import { Sentence } from "./sentence.js";
import { t } from "./words.js";

const DRAFTS_AT_ONCE = 4;
// The model serves completions first, so drafting rests while someone types.
const REST_MILLISECONDS = 700;
let ids = 0;

export function sentenceList(context, rows, { onConfirmed, atEnd, namesDocuments }) {
  const { api, project, signal } = context;
  const [failure, spoken] = [make("div"), make("span", { className: "unseen", ariaLive: "polite" })];
  let [active, isClosed] = [null, false];

  function focus(sentence) {
    sentence?.field.focus({ preventScroll: true });
    sentence?.item.scrollIntoView({ block: "nearest" });
  }

  const list = {
    namesDocuments,
    lastTyped: 0,
    nextId: () => ++ids,
    step: (sentence, step) => focus(sentences[sentences.indexOf(sentence) + step]),

    activate(sentence) {
      if (sentence === active) return;
      active?.deactivate();
      (active = sentence).activate();
    },

    confirmed(sentence, reply, goesOn) {
      for (const other of sentences.filter(({ row }) => row.source === reply.row.source && row.form === reply.row.form && !row.only_here)) {
        other.row.confirmed = reply.for_repeats;
        other.show();
      }
      onConfirmed(reply);
      spoken.textContent = t(reply.row.confirmed === null ? "taken_back" : "saved_sentence", { number: reply.row.number });
      if (!goesOn || sentence !== active) return null;
      const next = sentences.slice(sentences.indexOf(sentence) + 1).find((each) => !each.isDone);
      return next ? focus(next) : atEnd(reply);
    },
  };
  const sentences = rows.map((row) => new Sentence(context, row, list));

  // Those from the active sentence on come first.
  async function draftAll() {
    fill(failure);
    try {
      while (context.project.in_use && !isClosed && !signal.aborted) {
        const from = Math.max(sentences.indexOf(active), 0);
        const lacking = [...sentences.slice(from), ...sentences.slice(0, from)].filter(({ row }) => !row.draft && row.confirmed === null).slice(0, DRAFTS_AT_ONCE);
        if (!lacking.length) return;
        if (Date.now() - list.lastTyped < REST_MILLISECONDS && !lacking.includes(active)) {
          await new Promise((resolve) => setTimeout(resolve, REST_MILLISECONDS));
          continue;
        }
        const { drafts } = await api.post("/drafts", { places: lacking.map((sentence) => sentence.place) });
        if (drafts.includes(null)) return;
        lacking.forEach((sentence, n) => {
          sentence.row.draft = drafts[n];
          sentence.show();
        });
      }
    } catch (error) {
      fill(failure, problem(error.message, button(t("try_again"), draftAll)));
    }
  }

  // The first model may become ready while these sentences are shown.
  let hadModel = Boolean(project.in_use);
  context.listeners.push(() => {
    if (!hadModel && context.project.in_use) draftAll();
    hadModel = Boolean(context.project.in_use);
  });
  draftAll();
  return {
    parts: [failure, box("sentences",
      make("div", { className: "sentence names-row", ariaHidden: "true" }, make("span"), columnOf(project.source), columnOf(project.target)),
      make("ol", { className: "rows" }, sentences.map((sentence) => sentence.item))), quiet(t("keys_note")), spoken],
    focus: () => focus(sentences.find((sentence) => !sentence.isDone) ?? sentences[0]),
    close: () => (isClosed = true),
  };
}
