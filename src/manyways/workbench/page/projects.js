// The first screen: the projects, and a form for a new one.

import { box, card, form, heading, labelled, latest, make, problem, quiet } from "./parts.js";
import { server } from "./server.js";
import { t } from "./words.js";

function languageField(label, id) {
  const note = make("span", { className: "quiet", id, ariaLive: "polite" });
  const input = make("input", { required: true, maxLength: 60, dir: "auto", autocomplete: "off" });
  const recognise = latest((name) => server.get("/language", { name }).then(
    (found) => (found.name ? t("language_known", found) : t("language_unknown")),
    (error) => error.message));
  let timer;
  input.setAttribute("list", "language-names");
  input.setAttribute("aria-describedby", id);
  input.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(async () => (note.textContent = input.value.trim() && ((await recognise(input.value)) ?? note.textContent)), 400);
  };
  return [input, box("language", labelled(label, input), note)];
}

async function newProject() {
  const [[source, sourceField], [target, targetField]] = [languageField(t("from"), "from-note"), languageField(t("into"), "into-note")];
  const name = make("input", { maxLength: 60, dir: "auto" });
  const names = make("datalist", { id: "language-names" }, (await server.get("/languages")).map((each) => new Option(each)));
  return card(t("new_project"), quiet(t("new_project_note")),
    form([box("columns", sourceField, targetField), labelled(t("project_name"), name), names], t("create_project"), async () => {
      const { id } = await server.post("/projects", { name: name.value, source: source.value, target: target.value });
      location.hash = encodeURIComponent(id);
    }));
}

function projectItem(project) {
  if (project.error) return make("li", {}, problem(project.error));
  return make("li", {}, make("a", { href: `#${encodeURIComponent(project.id)}`, className: "card" },
    make("b", {}, make("bdi", {}, project.name)),
    make("span", { className: "quiet" }, t("from_into", { source: project.source_name, target: project.target_name }))));
}

export async function projectsScreen({ workspace: { projects, can_create } }) {
  const steps = ["pairs", "train", "translate", "improve"].map((name) => make("li", {}, make("b", {}, t(`tab_${name}`)), t(`step_${name}`)));
  return [
    projects.length
      ? [heading(t("your_projects")), make("ul", { className: "projects" }, projects.map(projectItem))]
      : [heading(t("welcome"), t("welcome_lead")), make("ol", { className: "steps" }, steps)],
    can_create && (await newProject()),
  ];
}
