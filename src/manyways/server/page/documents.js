// Dropped documents: each gets a line with its result or its reason.

import { call, counted, element, make } from "./common.js";

// One at a time, since the server takes only a few at once.
let queue = Promise.resolve();

export function warningItem({ text, source }, lang) {
  return make("li", {}, make("q", { dir: "auto", lang, textContent: source }), " ", make("span", { textContent: text }));
}

async function translateFile(file, languages, item) {
  const say = (message) => item.replaceChildren(make("b", { dir: "auto", textContent: file.name }), ` ${message} `);
  say("is being translated …");
  try {
    const reply = await call("translate_file", { ...languages, file });
    // Relative, so that it also works behind a proxy.
    const href = `download_file/${reply.translatedFileUrl.split("/").pop()}`;
    const link = make("a", { href, download: "", textContent: "Download it again" });
    say("is ready.");
    item.append(link, ...reply.notices.map((textContent) => make("p", { className: "warning", textContent })));
    if (reply.warningCount) {
      const part = reply.warningCount > reply.warnings.length ? `. These are the first ${reply.warnings.length}` : "";
      const summary = make("summary", { textContent: `${counted(reply.warningCount, "warning")}${part}` });
      const items = reply.warnings.map((each) => warningItem(each, reply.detectedLanguage?.language ?? languages.source));
      item.append(make("details", { className: "warning", open: true }, summary, make("ul", {}, ...items)));
    }
    link.click();
  } catch (error) {
    say("was not translated.");
    item.append(make("span", { className: "error", textContent: error.message }));
  }
}

export function takeDocuments(settings, chosenLanguages) {
  function take(files) {
    const languages = chosenLanguages();
    for (const file of files) {
      const item = make("li", { textContent: `${file.name} is waiting …` });
      element("file-status").append(item);
      queue = queue.then(() => translateFile(file, languages, item));
    }
    element("file-status").lastChild?.scrollIntoView({ block: "center" });
    element("file").value = "";
  }

  element("file").accept = settings.supportedFilesFormat.join(",");
  element("formats").textContent = `It takes ${new Intl.ListFormat("en-GB").format(settings.fileFormatNames)}.`;
  element("file").onchange = (event) => take([...event.target.files]);
  for (const kind of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(kind, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      element("drop").classList.toggle("over", kind === "dragover");
      if (kind === "drop") take([...event.dataTransfer.files]);
    });
  }
}
