// Adding files of pairs: a preview first, and then the user's decision.

import { box, button, card, columnOf, details, dropZone, fileChooser, fill, form, labelled, make, problem, quiet, reported, table, tell, ticked, waiting, written } from "./parts.js";
import { listed, t } from "./words.js";

const ENCODINGS = ["windows-1252", "windows-1250", "windows-1251", "windows-1256", "windows-1258", "mac-roman", "gb18030", "shift_jis", "utf-16-le"];

export function materialCard(context, added, asTerms = false) {
  const { api, workspace, project: { source, target } } = context;
  const result = make("div", { tabIndex: -1, className: "result" });
  // A file in one language waits for its translation, which may be dropped too.
  let [uploads, lone] = [0, []];

  async function read(files, options = {}) {
    const own = ++uploads;
    lone = [];
    fill(result, waiting(t("reading", { names: listed(files.slice(0, 3).map((file) => file.name)) }))).focus();
    const shown = await api.upload("/material", files, workspace, { ...options, as_terms: asTerms }).then(preview, (error) => failure(error, files, options));
    if (own === uploads) fill(result, shown).focus();
  }

  const take = (files) => read(files.length === 1 ? [...lone, ...files] : files);

  // Ask for what the reader could not tell by itself.
  function failure(error, files, options) {
    if (error.values?.needs?.includes("partner")) {
      const cancel = () => {
        lone = [];
        fill(result);
      };
      const partner = [fileChooser(t("choose_partner"), take), button(t("cancel"), cancel)];
      lone = files;
      return [box("next", make("p", {}, t("needs_partner", { name: files[0].name })), partner), details(t("run_details"), reported(error.values.problem))];
    }
    const encoding = make("select", {}, ENCODINGS.map((name) => new Option(name, name, false, name === options.encoding)));
    const columns = make("input", { required: true, value: options.columns ?? "", placeholder: "1,2", dir: "ltr" });
    const fields = Object.entries({ encoding, columns }).filter(([name]) => error.values?.needs?.includes(name) || name in options);
    const again = () => read(files, Object.fromEntries(fields.map(([name, field]) => [name, field.value])));
    return [problem(error.message), fields.length > 0 && form(fields.map(([name, field]) => labelled(t(`ask_${name}`), field)), t("try_again"), again)];
  }

  function preview(found) {
    const [tables, doubtful] = [[make("div"), make("div")], make("input", { type: "checkbox" })];
    let swapped = false;
    const cells = (pair) => [written(source, swapped ? pair.target : pair.source), written(target, swapped ? pair.source : pair.target)];
    const draw = () => {
      fill(tables[0], table(t("preview"), [columnOf(source), columnOf(target)], found.sample.map(cells), "pairs"));
      fill(tables[1], table(t("doubtful_title"), [columnOf(source), columnOf(target), t("reason")], found.doubtful_sample.map((pair) => [...cells(pair), reported(pair.reason)])));
    };
    const add = async () => {
      const reply = await api.post("/material/add", { key: found.key, swapped, with_doubtful: doubtful.checked });
      fill(result);
      await added();
      tell(t(asTerms ? "added_terms" : "added_pairs", { count: reply.added }));
    };
    const swap = () => {
      swapped = !swapped;
      draw();
    };
    draw();
    return [
      make("h3", {}, t("found_pairs", { count: found.pairs })),
      make("p", {}, t("preview_note"), found.known > 0 && ` ${t("known_pairs", { count: found.known })}`),
      tables[0],
      found.doubtful > 0 && details(t("doubtful_pairs", { count: found.doubtful }), tables[1], ticked(t("add_doubtful"), doubtful)),
      Object.assign(details(t("what_was_read"), reported(found.report)), { open: found.has_losses }),
      box("actions", button(t("add_these"), add, "primary"), button(t("swap_sides"), swap), button(t("cancel"), () => fill(result))),
    ];
  }

  if (asTerms) return card(t("add_terms"), dropZone(t("drop_terms"), null, take, context.signal), result);
  const note = [quiet(t("material_note")), details(t("which_files"), quiet(t("pair_formats", { formats: listed(workspace.pair_formats) })),
    quiet(t("document_formats", { formats: listed(workspace.document_formats) })))];
  return card(t("add_material"), dropZone(t("drop_material"), note, take, context.signal), result);
}
