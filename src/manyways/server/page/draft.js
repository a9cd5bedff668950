// A translation as sentences, with the corrections that the user has made to them.
//
// A correction is {source, target, q, nth, s, isTyped, isSetAside, isSaved}: the nth occurrence of
// the text q is to read s. Corrections outlive a draft, and the next one takes up those that fit it.

import { recall, remember } from "./common.js";

export const corrections = new Set(recall("sessionStorage", "corrections"));
export const storeCorrections = () => remember("sessionStorage", "corrections", [...corrections]);

const joined = (rows, field) => rows.map((row) => row[field]).join("");

// The server counts code points, and JavaScript counts UTF-16 units.
function offsetsOf(text) {
  const offsets = [0];
  for (const character of text) offsets.push(offsets.at(-1) + character.length);
  return offsets;
}

// Each row is a sentence with the spaces and marks around it, so the rows tile the translation.
function rowsOf(text, translation, sentences) {
  const [inText, inTranslation, seen] = [offsetsOf(text), offsetsOf(translation), new Map()];
  const rows = [];
  let end = 0;
  for (const sentence of sentences) {
    const [from, to] = sentence.translationSpan.map((place) => inTranslation[place]);
    const gap = translation.slice(end, from);
    const cut = rows.length ? gap.lastIndexOf("\n") + 1 || gap.lastIndexOf(" ") + 1 : 0;
    if (rows.length) rows.at(-1).trail = gap.slice(0, cut);
    const [start, stop] = sentence.sourceSpan.map((place) => inText[place]);
    const nth = seen.get(sentence.source) ?? 0;
    seen.set(sentence.source, nth + 1);
    rows.push({ ...sentence, start, stop, nth, lead: gap.slice(cut), trail: "" });
    end = to;
  }
  if (rows.length) rows.at(-1).trail = translation.slice(end);
  for (const row of rows) row.shown = row.machine = row.lead + row.translation + row.trail;
  return rows;
}

// Share out `text` among rows. Rows that cannot be told apart are joined to the first of them.
function share(rows, text) {
  const assign = (parts) => rows.forEach((row, n) => Object.assign(row, { shown: parts[n] ?? "", isJoined: !(n in parts) }));
  if (rows.length < 2) return assign([text]);
  for (const [n, row] of rows.entries()) {
    const known = row.isJoined || rows[n + 1]?.isJoined ? row.machine : row.shown;
    const at = known.trim() ? text.indexOf(known) : -1;
    if (at < 0 || text.includes(known, at + 1)) continue;
    const [from, to] = [n ? at : 0, n + 1 < rows.length ? at + known.length : text.length];
    share(rows.slice(0, n), text.slice(0, from));
    share([row], text.slice(from, to));
    return share(rows.slice(n + 1), text.slice(to));
  }
  const lines = text.match(/\s*[^\n]+\n*/g) ?? [];
  const lastRows = rows.flatMap((row, n) => (row.trail.includes("\n") || n + 1 === rows.length ? [n] : []));
  if (lines.length > 1 && lines.length === lastRows.length) {
    return lines.forEach((line, n) => share(rows.slice((lastRows[n - 1] ?? -1) + 1, lastRows[n] + 1), line));
  }
  const segmenter = Intl.Segmenter && new Intl.Segmenter("en", { granularity: "sentence" });
  const sentences = Array.from(segmenter?.segment(text) ?? [], (each) => each.segment);
  assign(sentences.length === rows.length ? sentences : [text]);
}

export class Draft {
  // Without a reply, the whole text is one row with nothing in it yet.
  constructor(text, asked, reply) {
    const whole = { source: text.trim(), translation: "", warnings: [], translationSpan: [0, 0] };
    whole.sourceSpan = [0, [...text].length];
    Object.assign(this, { text, asked, reply });
    this.languages = { source: reply?.detectedLanguage?.language ?? asked.source, target: asked.target };
    this.rows = rowsOf(text, reply?.translatedText ?? "", reply?.sentences ?? (whole.source ? [whole] : []));
    corrections.forEach((correction) => this.#takeUp(correction));
  }

  get value() {
    return joined(this.rows, "shown");
  }

  get corrections() {
    return this.rows.flatMap((row) => row.correction ?? []);
  }

  offsetOf(row) {
    return joined(this.rows.slice(0, this.rows.indexOf(row)), "shown").length;
  }

  rowInText(offset) {
    return this.rows.findLast((row) => row.start <= offset) ?? this.rows[0];
  }

  rowInTranslation(offset) {
    let end = 0;
    return this.rows.find((row) => (end += row.shown.length) > offset) ?? this.rows.findLast((row) => !row.isJoined);
  }

  // The row, with those that are joined to it or that it is joined to.
  groupOf(row) {
    let [first, last] = [this.rows.indexOf(row), this.rows.indexOf(row)];
    while (this.rows[first].isJoined) first--;
    while (this.rows[last + 1]?.isJoined) last++;
    return this.rows.slice(first, last + 1);
  }

  // Take in the box's new value. The caret tells where a repeated letter or space was typed.
  type(value, caret) {
    const old = this.value;
    let [head, tail] = [0, 0];
    const mostHead = Math.min(caret - Math.max(value.length - old.length, 0), old.length);
    while (head < mostHead && old[head] === value[head]) head++;
    while (head + tail < Math.min(old.length, value.length) && old.at(-1 - tail) === value.at(-1 - tail)) tail++;
    const first = this.rows.indexOf(this.rowInTranslation(head));
    const last = this.groupOf(this.rowInTranslation(Math.max(head, old.length - tail - 1))).at(-1);
    const rows = this.rows.slice(first, this.rows.indexOf(last) + 1);
    const start = this.offsetOf(rows[0]);
    const length = joined(rows, "shown").length + value.length - old.length;
    share(rows, value.slice(start, start + length));
    this.#record(rows, true);
  }

  // Choose a wording for a row. What was typed there is set aside, and not lost.
  choose(row, wording) {
    const group = this.groupOf(row);
    if (group[0].correction?.isTyped && !group[0].correction.isSaved) group[0].correction.isSetAside = true;
    for (const each of group) Object.assign(each, { shown: each.machine, isJoined: false });
    row.shown = row.lead + wording + row.trail;
    this.#record(group, false);
  }

  #record(rows, isTyped) {
    for (const row of rows) {
      if (!row.correction?.isSetAside) corrections.delete(row.correction);
      row.correction = undefined;
    }
    for (const group of rows.filter((row) => !row.isJoined).map((row) => this.groupOf(row))) {
      const [first, last] = [group[0], group.at(-1)];
      if (first.shown.trim() === joined(group, "machine").trim()) continue;
      let s = first.shown.startsWith(first.lead) ? first.shown.slice(first.lead.length) : first.shown;
      if (s.endsWith(last.trail)) s = s.slice(0, s.length - last.trail.length);
      const q = first === last ? first.source : this.text.slice(first.start, last.stop);
      corrections.add((first.correction = { ...this.languages, q, nth: first.nth, s, isTyped }));
    }
    storeCorrections();
  }

  #takeUp(correction) {
    const { source, target, q, nth, s } = correction;
    if (correction.isSetAside || target !== this.languages.target) return;
    if (source !== this.languages.source && source !== "auto") return;
    for (const [n, row] of this.rows.entries()) {
      const isLast = (other) => this.text.startsWith(q, row.start) && other.stop === row.start + q.length;
      const last = row.nth !== nth ? -1 : row.source === q ? n : this.rows.findIndex(isLast);
      const group = this.rows.slice(n, last + 1);
      if (!group.length || group.some((each) => each.correction || each.isJoined)) continue;
      const shown = row.lead + s + group.at(-1).trail;
      // Once the server gives a saved correction back, the page need not keep it.
      if (this.reply && correction.isSaved && (group.length === 1 || shown === joined(group, "machine"))) {
        corrections.delete(correction);
        return;
      }
      for (const each of group) Object.assign(each, { shown: "", isJoined: true });
      Object.assign(row, { shown, isJoined: false, correction: Object.assign(correction, this.languages) });
      return;
    }
  }
}
