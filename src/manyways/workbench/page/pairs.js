// The screens of the sentence pairs and of the glossary, which are both lists of pairs to edit.

import { materialCard } from "./material.js";
import { badge, box, button, card, columnOf, emptyState, fill, form, heading, inLanguage, isSure, labelled, latest, link, make, pager, quiet, searchField, tell, written } from "./parts.js";
import { t } from "./words.js";

// The two fields of a pair, and a function that gives what they hold.
function pairFields({ source, target }, pair, tag) {
  const fields = [[source, pair.source], [target, pair.target]].map(([language, value = ""]) => make(tag, { ...inLanguage(language), required: true, value }));
  const read = () => ({ source: fields[0].value, target: fields[1].value, scope: pair.scope ?? "" });
  return [box("columns", labelled(source.name, fields[0]), labelled(target.name, fields[1])), read];
}

function pairList({ api, project }, route, label, loaded = () => {}) {
  const [list, search] = [make("div", { tabIndex: -1, className: "result" }), searchField(label, () => load(1))];
  const [count, request] = [make("p", { className: "quiet", ariaLive: "polite" }), latest(api.get)];
  let page = 1;

  async function load(wanted = page) {
    const reply = await request(route, { search: search.value, page: wanted });
    if (!reply) return;
    page = reply.page;
    count.textContent = search.value ? t("found_count", { count: reply.total }) : "";
    fill(list, reply.total > 0 && [
      make("div", { className: "pair names-row", ariaHidden: "true" }, columnOf(project.source), columnOf(project.target)),
      make("ul", { className: "rows" }, reply.rows.map((pair) => showPair(make("li"), pair))),
      pager(reply, (next) => load(next).then(() => list.focus())),
    ]);
    loaded(reply, search.value);
  }

  function showPair(item, pair) {
    const remove = async () => {
      await api.post(route, { file: pair.file, old: pair });
      const undo = () => api.post(route, { file: pair.file, new: pair }).then(() => load()).then(() => tell(t("put_back")));
      await load();
      list.focus({ preventScroll: true });
      tell(t("removed"), button(t("undo"), undo));
    };
    return fill(item, box("pair", make("div", {}, written(project.source, pair.source), pair.is_tested && badge("", t("in_test_set"))),
      written(project.target, pair.target),
      box("actions", button(t("edit"), () => edit(item, pair), "plain"), button(t("remove"), remove, "plain"))));
  }

  function edit(item, pair) {
    const [fields, read] = pairFields(project, pair, "textarea");
    const close = (shown) => showPair(item, shown).querySelector("button").focus();
    const save = async () => {
      const reply = await api.post(route, { file: pair.file, old: pair, new: read() });
      close({ ...pair, ...read(), ...reply });
      tell(t("saved"));
    };
    fill(item, form(fields, t("save"), save, button(t("cancel"), () => close(pair))));
    item.querySelectorAll("textarea")[1].focus();
  }

  return { load, parts: [search, count, list] };
}

export async function pairsScreen(context) {
  const [origins, next] = [make("ul", { className: "origins" }), box("after-material")];
  const list = pairList(context, "/pairs", t("search_pairs"), (reply) => {
    const total = reply.origins.reduce((sum, origin) => sum + origin.pairs, 0);
    const { fewest_pairs: least, versions } = context.project;
    all.hidden = !total;
    all.querySelector("h2").textContent = t("your_pairs", { count: total });
    fill(origins, reply.origins.map(originItem));
    if (!total) fill(next, emptyState(t("no_pairs"), link(context.href("translate"), t("go_translate"), "button")));
    else fill(next, total >= least && !versions.length && box("next", make("p", {}, t("next_train")), link(context.href("train"), t("go_train"), "button primary")));
  });
  const all = card(t("tab_pairs"), origins, list.parts);

  function originItem({ name, pairs, is_confirmed }) {
    const remove = async () => {
      if (!(await isSure(t("remove_origin_sure", { name, count: pairs }), t("remove")))) return;
      await context.api.post("/material/remove", { origin: name });
      await list.load();
      tell(t("removed"));
    };
    return make("li", {}, make("bdi", {}, is_confirmed ? t("confirmed_by_you") : name), make("span", { className: "quiet" }, t("pair_count", { count: pairs })),
      !is_confirmed && button(t("remove"), remove, "plain", { ariaLabel: t("remove_named", { name }) }));
  }

  await list.load();
  return [heading(t("tab_pairs"), t("pairs_lead")), materialCard(context, () => list.load(1)), next, all];
}

export async function glossaryScreen(context) {
  const nothing = emptyState(t("no_terms"));
  const list = pairList(context, "/glossary", t("search_terms"), (reply, search) => {
    all.hidden = !reply.total && !search;
    nothing.hidden = !all.hidden;
  });
  const [all, [fields, read]] = [card(t("your_terms"), list.parts), pairFields(context.project, {}, "input")];
  const adding = form(fields, t("add_term"), async () => {
    await context.api.post("/glossary", { new: read() });
    adding.reset();
    adding.querySelector("input").focus();
    await list.load(1);
    tell(t("saved"));
  });
  await list.load();
  return [heading(t("tab_glossary"), t("glossary_lead")), card(t("new_term"), quiet(t("glossary_note")), adding), nothing, all, materialCard(context, () => list.load(1), true)];
}
