// Finished versions: side by side, and the report on one.

import { badge, box, button, card, columnsOf, details, fill, heading, isSure, latest, link, make, pager, quiet, reported, table, tell, ticked, written } from "./parts.js";
import { noticeList } from "./training.js";
import { date, number, percent, t } from "./words.js";

const COMPARED_AT_FIRST = 2;

export const nameOf = (version) => t("version", { number: version.number ?? version });

export function deleteButton(context, version) {
  return button(t("delete"), async () => {
    if (!(await isSure(t("delete_version_sure", { number: version }), t("delete")))) return;
    await context.api.post(`/versions/${version}/delete`);
    await context.refresh();
  }, "plain", { ariaLabel: t("delete_named", { name: nameOf(version) }) });
}

const score = ({ chrf, chrf_margin }) => make("span", { className: "score", dir: "ltr" }, make("b", {}, number(chrf, 1)), ` ± ${number(chrf_margin, 1)}`);

function outputsCard(context, ready) {
  const { source, target } = context.project;
  const [shown, request] = [make("div", { tabIndex: -1, className: "result" }), latest(context.api.get)];
  const first = [...new Set([context.project.in_use, ...ready.map((version) => version.number).reverse()])].slice(0, COMPARED_AT_FIRST);
  const ticks = ready.map(({ number: value }) => make("input", { type: "checkbox", value, checked: first.includes(value) }));

  async function load(page) {
    const numbers = ticks.filter((tick) => tick.checked).map((tick) => Number(tick.value));
    if (!numbers.length) return fill(shown);
    const reply = await request("/versions/outputs", [...numbers.map((each) => ["number", each]), ["page", page]]);
    const cells = (row) => [written(source, row.source), ...[row.reference, ...row.translations].map((text) => written(target, text))];
    if (reply) fill(shown, table(t("outputs"), columnsOf(context.project, t("reference"), ...numbers.map(nameOf)), reply.rows.map(cells), "even"), pager(reply, (next) => load(next).then(() => shown.focus())));
  }

  const reload = () => load(1).catch((error) => tell(error.message));
  const choices = ready.length > 1 && box("actions", ticks.map((tick) => ticked(nameOf(Number(tick.value)), Object.assign(tick, { onchange: reload }))));
  return Object.assign(details(t("outputs"), quiet(t("outputs_note")), choices, shown), { ontoggle: reload });
}

export async function versionCards(context, project) {
  const ready = project.versions.filter((version) => version.state === "ready");
  if (!ready.length) return null;
  const comparisons = await context.api.get("/versions/comparisons");

  function cells(version) {
    const [own, isInUse] = [comparisons[version.number], version.number === project.in_use];
    const use = () => context.api.post(`/versions/${version.number}/use`).then(() => context.refresh()).then(() => tell(t("now_in_use", { number: version.number })));
    return [
      [link(context.href("train", version.number), nameOf(version)), quiet(date(version.created))],
      [t("pair_count", { count: version.pairs }), version.base && quiet(t("learnt_new", { count: version.new_pairs, number: version.base }))],
      [score(version), quiet(t(`band_${version.band}`))],
      isInUse ? badge("good", t("in_use")) : own && [
        badge({ better: "good", worse: "bad", same: "" }[own.verdict], t(`compared_${own.verdict}`)),
        quiet(t("compared_figures", { difference: `${own.difference < 0 ? "−" : "+"}${number(Math.abs(own.difference), 1)}`, p: number(own.p, 3) })),
      ],
      !isInUse && box("actions", button(t("use_this"), use, own?.verdict === "better" ? "primary" : ""), deleteButton(context, version.number)),
    ];
  }

  const current = ready.find((version) => version.number === project.in_use);
  return card(t("versions"),
    box("next", make("p", {}, t("in_use_is", { number: current.number }), " ", t(`band_${current.band}_note`)), link(context.href("translate"), t("go_translate"), "button primary")),
    table(t("versions"), [t("version_column"), t("learnt_from"), t("score"), t("compared"), ""], ready.map(cells).reverse(), "versions"),
    quiet(t("score_note", { count: project.test_pairs })), outputsCard(context, ready));
}

export async function versionScreen(context, item) {
  const { source, target } = context.project;
  const report = await context.api.get(`/versions/${encodeURIComponent(item)}/report`);
  const words = report.unknown_words.map(({ word, count }) => make("li", {}, written(source, word, "bdi"), make("span", { className: "quiet" }, `× ${number(count)}`)));
  const groups = (title, column, scores, named) => scores.length > 1 && card(title,
    table(title, [column, t("tab_pairs"), t("score")], scores.map((group) => [named(group.name), number(group.pairs), number(group.chrf, 1)]), "figures"));
  return [
    link(context.href("train"), t("back_to_versions"), "back"),
    heading(nameOf(Number(item)), t(`band_${report.band}_note`)),
    card(t("how_good"), score(report), quiet(t("score_note", { count: report.pairs })),
      report.verdict.map((text) => reported(text)), noticeList(report.notices)),
    words.length > 0 && card(t("unknown_words"), quiet(t("unknown_words_note", { share: percent(report.unknown_share) })), make("ul", { className: "origins" }, words)),
    groups(t("by_length"), t("length"), report.by_length, (name) => reported(name, "span")),
    groups(t("by_file"), t("file"), report.by_file, (name) => make("bdi", {}, name === "confirmed" ? t("confirmed_by_you") : name)),
    report.worst.length > 0 && card(t("worst"), quiet(t("worst_note")), table(t("worst"), columnsOf(context.project, t("reference"), nameOf(Number(item))),
      report.worst.map((each) => [written(source, each.source), written(target, each.reference), written(target, each.translation)]), "even")),
  ];
}
