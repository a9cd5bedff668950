// The page's own words, in the language that the user chose, and its numbers and times.

import { recall, remember } from "../page/common.js";

let [words, locale, isMirrored] = [{}, "en", false];

export async function loadWords(tag = recall("localStorage", "page-language") ?? "en") {
  const reply = await fetch(`api/words?${new URLSearchParams({ tag })}`);
  const catalogue = await (reply.ok ? reply : await fetch("api/words")).json();
  remember("localStorage", "page-language", catalogue.tag);
  [words, isMirrored] = [catalogue.words, catalogue.direction === "rtl"];
  try {
    [locale = "en"] = Intl.PluralRules.supportedLocalesOf(catalogue.tag);
  } catch {
    locale = "en"; // The language has a name, but no code.
  }
  Object.assign(document.documentElement, { lang: catalogue.tag, dir: catalogue.direction });
}

export const number = (value, digits = 0) =>
  value.toLocaleString(locale, { minimumFractionDigits: digits, maximumFractionDigits: digits });
export const percent = (share) => share.toLocaleString(locale, { style: "percent" });
export const date = (seconds) => new Date(1000 * seconds).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });
export const listed = (items) => new Intl.ListFormat(locale === "en" ? "en-GB" : locale).format(items);

// A `count` among the values chooses the plural form, as in i18next.
export function t(key, values = {}) {
  const form = "count" in values && new Intl.PluralRules(locale).select(values.count);
  const text = words[`${key}_${form}`] ?? words[`${key}_other`] ?? words[key] ?? key;
  // A translation may lack some sentences, and English ones must keep their own direction.
  const isolated = (part) => (isMirrored ? `\u2068${part}\u2069` : part);
  return isolated(text.replace(/\{\{(\w+)\}\}/g, (field, name) => {
    const value = values[name] ?? field;
    return typeof value === "number" ? number(value) : isolated(value);
  }));
}

export const has = (key) => key in words;

export function duration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 50) return t("under_a_minute");
  if (minutes < 120 && minutes !== 60) return t("minutes", { count: minutes });
  return t("hours", { count: Math.round(minutes / 60) });
}
