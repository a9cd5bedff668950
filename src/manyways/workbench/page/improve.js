// Getting better: what to translate next, learning it, the gain so far, and exports.

import { chart } from "./chart.js";
import { sentenceList } from "./editor.js";
import { box, button, card, emptyState, fill, heading, labelled, latest, link, make, problem, quiet, reported, waiting } from "./parts.js";
import { isBusy, keptCurrent, runCards } from "./training.js";
import { nameOf } from "./versions.js";
import { has, number, t } from "./words.js";

// A day's sentences take far less. It only bounds a large batch.
const MINUTES_TO_LEARN = 60;

async function learning(context, project, countNew) {
  if (project.versions.some(isBusy)) return null;
  if (!project.in_use) return card(t("learn_title"), emptyState(t("learn_needs_model"), link(context.href("train"), t("go_train"), "button")));
  const counts = await countNew("/versions/new-pairs");
  if (!counts) return null;
  const newest = project.versions.findLast((version) => version.state === "ready");
  const learn = () => context.api.post("/versions", { minutes: MINUTES_TO_LEARN, only_new: true }).then(() => context.refresh());
  return card(t("learn_title"),
    newest.number > project.in_use && box("next", make("p", {}, t("newer_version", { number: newest.number })), link(context.href("train"), t("go_compare"), "button primary")),
    make("p", {}, t("new_pairs", { count: counts.new, number: project.in_use }), " ", counts.new < counts.fewest ? t("new_pairs_needed", { least: counts.fewest }) : t("learn_note")),
    counts.gone > 0 && quiet(t("gone_pairs", { count: counts.gone })),
    box("actions", button(t("learn"), learn, newest.number > project.in_use ? "" : "primary", { disabled: counts.new < counts.fewest })));
}

function suggestions(context, onConfirmed) {
  const part = make("div");
  let sentences;

  async function load() {
    sentences?.close();
    fill(part, waiting(t("choosing")));
    try {
      const { rows } = await context.api.get("/suggestions");
      const more = button(t("more_suggestions"), () => load().then(() => sentences.focus()));
      sentences = sentenceList(context, rows, { onConfirmed, atEnd: () => more.focus(), namesDocuments: true });
      fill(part, rows.length ? [sentences.parts, box("actions", more)] : emptyState(t("no_suggestions"), link(context.href("translate"), t("add_document"), "button")));
    } catch (error) {
      fill(part, problem(error.message, button(t("try_again"), load)));
    }
  }

  load();
  return card(t("suggestions"), quiet(t("suggestions_note")), part);
}

function growth({ versions }) {
  const ready = versions.filter((version) => version.state === "ready").sort((one, other) => one.pairs - other.pairs);
  const points = ready.map((version) => ({ x: version.pairs, y: version.chrf, margin: version.chrf_margin, label: nameOf(version) }));
  const said = ready.map((version) => t("growth_point", { number: version.number, count: version.pairs, score: number(version.chrf, 1) }));
  return card(t("growth"), quiet(t(ready.length > 1 ? "growth_note" : "growth_later")), ready.length > 0 && chart(points, said.join(" "), t("tab_pairs")));
}

function exports({ api, workspace }, { in_use, pairs, versions }) {
  const command = versions.find((version) => version.number === in_use)?.distill;
  const format = make("select", {}, workspace.export_formats.map((name) => new Option(has(`export_${name}`) ? t(`export_${name}`) : name, name)));
  const pairsAs = (ending) => button(t(`export_${ending}`), () => api.download("/pairs/export", { format: ending }), "", { disabled: !pairs });
  return card(t("export"),
    make("h3", {}, t("export_model")),
    in_use ? [quiet(t("export_model_note", { number: in_use })), labelled(t("export_for"), format),
      box("actions", button(t("export_model_button"), () => api.download(`/versions/${in_use}/export`, { format: format.value })))] : quiet(t("error_no_model")),
    command && [quiet(t("export_smaller")), make("p", {}, reported(command, "code"))],
    make("h3", {}, t("export_pairs")), box("actions", pairsAs("xlsx"), pairsAs("tsv")));
}

export function improveScreen(context) {
  const [states, countNew] = [(project) => [project.in_use, project.versions.map((version) => version.state)], latest(context.api.get)];
  let confirmations = 0;
  const onConfirmed = () => {
    confirmations++;
    context.refresh();
  };
  return [
    heading(t("tab_improve"), t("improve_lead")),
    runCards(context, (version) => isBusy(version) || version.base),
    keptCurrent(context, (project) => [states(project), confirmations], (project) => learning(context, project, countNew)),
    suggestions(context, onConfirmed),
    box("columns", keptCurrent(context, states, growth), keptCurrent(context, (project) => [project.in_use, project.pairs > 0], (project) => exports(context, project))),
  ];
}
