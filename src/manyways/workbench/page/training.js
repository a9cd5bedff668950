// The screen that starts training, shows its progress, and lists the versions.

import { chart } from "./chart.js";
import { bar, box, button, card, columnsOf, details, emptyState, fill, form, heading, link, make, problem, quiet, reported, table, tell, written } from "./parts.js";
import { deleteButton, versionCards } from "./versions.js";
import { duration, percent, t } from "./words.js";

const TIMES = { quick: 10, usual: 60, long: 240, open: null };
const STEPS = ["preparation", "training", "testing"];

export const isBusy = (version) => ["training", "stopping", "testing"].includes(version.state);

// Redraw a part only when what it shows has changed, so that the focus stays where it is.
export function keptCurrent(context, stateOf, draw) {
  const part = make("div");
  let last;
  context.listeners.push(async () => {
    const state = JSON.stringify(stateOf(context.project));
    if (state === last) return;
    last = state;
    const content = await Promise.resolve(draw(context.project)).catch((error) => problem(error.message));
    if (state !== last) return;
    const hadFocus = part.contains(document.activeElement);
    fill(part, content);
    if (hadFocus) document.querySelector("h1").focus({ preventScroll: true });
  });
  return part;
}

function startCard(context, project) {
  if (project.versions.some(isBusy)) return null;
  if (project.pairs < project.fewest_pairs) {
    return emptyState(t("too_few_pairs", { least: project.fewest_pairs, count: project.pairs }), link(context.href("pairs"), t("go_pairs"), "button primary"));
  }
  const choices = Object.entries(TIMES).map(([name, minutes]) => make("label", {},
    make("input", { type: "radio", name: "time", value: name, checked: name === "usual" }),
    make("span", {}, make("b", {}, minutes ? duration(60 * minutes) : t("no_limit")), make("span", { className: "quiet" }, t(`time_${name}`)))));
  const fields = [
    make("fieldset", { className: "choices" }, make("legend", {}, t("how_long")), choices),
    quiet(t("time_note"), " ", project.test_pairs ? t("test_set_is", { count: project.test_pairs }) : t("test_set_will_be")),
  ];
  const start = form(fields, t("start_training"), async () => {
    await context.api.post("/versions", { minutes: TIMES[start.elements.time.value] });
    await context.refresh();
    scrollTo(0, 0);
  });
  const title = t(project.in_use ? "train_again" : "train_first", { count: project.pairs });
  return card(title, project.in_use && make("p", {}, t("train_again_note"), " ", link(context.href("improve"), t("go_learn"))), start);
}

function stepOf({ state, stage }) {
  if (state === "testing" || stage === "scoring") return "testing";
  return stage === "training" ? stage : "preparation";
}

// The card of a version that is not ready. Its figures follow the project while it is shown.
function runCard(context, { number, state, error }) {
  const { source, target } = context.project;
  const [steps, meter, left, curve, samples, notices] = ["ol", "div", "p", "div", "div", "div"].map((tag) => make(tag));
  const act = (action) => () => context.api.post(`/versions/${number}/${action}`).then(() => context.refresh());
  const drawn = new Map();
  const draw = (part, value, content) => {
    if (drawn.get(part) !== JSON.stringify(value)) fill(part, content());
    drawn.set(part, JSON.stringify(value));
  };
  steps.className = "stages";

  function update() {
    const run = context.project.versions.find((version) => version.number === number);
    if (run?.state !== state) return;
    const step = stepOf(run);
    draw(steps, step, () => STEPS.map((name, n) => make("li", { className: n < STEPS.indexOf(step) ? "done" : "", ariaCurrent: name === step ? "step" : null }, t(`stage_${name}`))));
    const fraction = isBusy(run) && step !== "training" ? null : run.fraction ?? 0;
    draw(meter, fraction, () => bar(fraction, t("progress")));
    const time = state === "training" && run.seconds_left !== null && t("time_left", { time: duration(run.seconds_left) });
    if (state !== "training") left.textContent = t(`state_${state}_note`, { share: percent(run.fraction ?? 0) });
    else left.textContent = step === "training" ? [t("share_done", { share: percent(run.fraction ?? 0) }), time].filter(Boolean).join(" ") : t(`stage_${step}_note`);
    const points = run.curve.map(([x, y]) => ({ x, y }));
    draw(curve, points, () => points.length > 1 && [make("h3", {}, t("curve")), quiet(t("curve_note")), chart(points, t("curve"), t("curve_across"))]);
    draw(samples, run.samples, () => run.samples.length > 0 && [make("h3", {}, t("samples")), quiet(t("samples_note")),
      table(t("samples"), columnsOf(context.project, t("model_so_far"), t("reference")), run.samples.map((each) => [written(source, each.source), written(target, each.translation), written(target, each.reference)]), "even")]);
    draw(notices, run.notices, () => noticeList(run.notices, notices.querySelector("details")?.open));
  }

  const actions = {
    training: [button(t("stop"), () => act("stop")().then(() => tell(t("state_stopping_note"))))],
    stopped: [button(t("resume"), act("resume"), "primary"), deleteButton(context, number)],
    failed: [button(t("try_again"), act("resume"), "primary"), deleteButton(context, number)],
  };
  update();
  const made = card(t(`state_${state}`, { number }), error && problem(error),
    state !== "failed" && [steps, meter], left, state === "training" && quiet(t("may_close")), box("actions", actions[state]), curve, samples, notices);
  return Object.assign(made, { update });
}

// Warnings are in plain view, and what else the run said is one click away.
export function noticeList(notices, isOpen = false) {
  const [warnings, others] = [true, false].map((wanted) => notices.filter((each) => (each.level === "warning") === wanted));
  return [
    warnings.map((each) => box("warning", reported(each.text))),
    others.length > 0 && Object.assign(details(t("run_details"), others.map((each) => reported(each.text))), { open: isOpen }),
  ];
}

export function runCards(context, isWanted) {
  const runs = (project) => project.versions.filter((version) => version.state !== "ready" && isWanted(version)).reverse();
  const part = keptCurrent(context, (project) => runs(project).map((run) => [run.number, run.state]), (project) => runs(project).map((run) => runCard(context, run)));
  context.listeners.push(() => [...part.children].forEach((each) => each.update?.()));
  return part;
}

export function trainScreen(context) {
  const ready = (project) => project.versions.filter((version) => version.state === "ready").map((version) => version.number);
  return [
    heading(t("train_title"), t("train_lead")),
    runCards(context, () => true),
    keptCurrent(context, (project) => [ready(project), project.in_use], (project) => versionCards(context, project)),
    keptCurrent(context, (project) => [project.pairs, project.in_use, project.versions.length, project.versions.some(isBusy)], (project) => startCard(context, project)),
  ];
}
