const PAUSE_MILLISECONDS = 300;
const ALTERNATIVES = 3;
// Alternatives of a long text differ in one sentence, and are too long to compare.
const LONGEST_WITH_ALTERNATIVES = 500;

const element = (id) => document.getElementById(id);
const [source, target, text, translation] = ["source", "target", "text", "translation"].map(element);
let languages = [];
let timer;
let latestRequest = 0;
let translated = null;

async function call(route, body) {
  const response = await fetch(route, body && { method: "POST", body }).catch(() => {
    throw new Error("The server cannot be reached. Is it still running?");
  });
  const reply = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(reply.error ?? `The server answered ${response.status}.`);
  return reply;
}

function say(id, message, isError = false) {
  element(id).textContent = message;
  element(id).classList.toggle("error", isError);
}

const commonFields = () => ({ source: source.value, target: target.value, api_key: element("key").value });
const targetsOf = (code) => languages.find((language) => language.code === code)?.targets ?? [];

function offer(select, choices, wanted) {
  select.replaceChildren(...choices.map(({ code, name }) => new Option(name, code, false, code === wanted)));
}

function chooseLanguages(from, to) {
  offer(source, languages.filter((language) => language.targets.length), from);
  offer(target, languages.filter(({ code }) => targetsOf(source.value).includes(code)), to);
  element("swap").disabled = !targetsOf(target.value).includes(source.value);
  text.lang = source.value;
  translation.lang = element("choices").lang = target.value;
  translate();
}

function show(wordings) {
  translation.value = wordings[0] ?? "";
  element("copy").disabled = element("save").disabled = !translation.value;
  element("wordings").hidden = wordings.length < 2;
  element("choices").replaceChildren(
    ...wordings.map((wording, number) => {
      const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
      const label = make("label", { dir: "auto" });
      const onchange = () => (translation.value = wording);
      label.append(
        make("input", { type: "radio", name: "wording", checked: number === 0, onchange }),
        make("span", { textContent: wording }),
      );
      return label;
    }),
  );
}

async function translate() {
  clearTimeout(timer);
  const request = ++latestRequest;
  let wordings = [];
  let problem = "";
  let fromMemory = false;
  const asked = { ...commonFields(), q: text.value };
  element("save").disabled = true;
  translation.ariaBusy = "true";
  if (text.value.trim()) {
    const alternatives = text.value.length <= LONGEST_WITH_ALTERNATIVES ? ALTERNATIVES : 0;
    try {
      const reply = await call("translate", JSON.stringify({ ...asked, alternatives }));
      wordings = [reply.translatedText, ...(reply.alternatives ?? [])];
      fromMemory = reply.fromMemory;
    } catch (error) {
      problem = error.message;
    }
  }
  if (request !== latestRequest) return; // A slow answer must not replace a later one.
  translation.ariaBusy = "false";
  show(wordings);
  translated = asked;
  say("status", problem || (fromMemory ? "From the translation memory." : ""), Boolean(problem));
}

async function saveCorrection() {
  try {
    await call("suggest", JSON.stringify({ ...translated, s: translation.value }));
    say("status", "Saved. This text will now be translated so.");
  } catch (error) {
    say("status", error.message, true);
  }
}

async function translateFile(file) {
  if (!file) return;
  const [form, link] = [new FormData(), element("download")];
  Object.entries({ ...commonFields(), file }).forEach(([name, value]) => form.append(name, value));
  link.hidden = true;
  say("file-status", `Translating ${file.name} …`);
  try {
    const { translatedFileUrl } = await call("translate_file", form);
    // Relative, so that it also works behind a proxy.
    const href = `download_file/${translatedFileUrl.split("/").pop()}`;
    Object.assign(link, { href, textContent: "Download it again", hidden: false, download: "" });
    say("file-status", `${file.name} is translated.`);
    link.click();
  } catch (error) {
    say("file-status", error.message, true);
  }
  element("file").value = "";
}

function listen() {
  text.oninput = element("key").oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(translate, PAUSE_MILLISECONDS);
  };
  text.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) translate();
  };
  source.onchange = target.onchange = () => chooseLanguages(source.value, target.value);
  element("swap").onclick = () => {
    text.value = translation.value || text.value;
    chooseLanguages(target.value, source.value);
  };
  element("copy").onclick = async () => {
    translation.select();
    // The clipboard's API needs HTTPS or localhost.
    await (navigator.clipboard?.writeText(translation.value) ?? document.execCommand("copy"));
    say("status", "Copied.");
  };
  element("save").onclick = saveCorrection;
  element("file").onchange = (event) => translateFile(event.target.files[0]);
  for (const kind of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(kind, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      element("drop").classList.toggle("over", kind === "dragover");
      if (kind === "drop") translateFile(event.dataTransfer.files[0]);
    });
  }
}

try {
  const settings = await call("frontend/settings");
  languages = await call("languages");
  element("key-field").hidden = !settings.keyRequired;
  element("save").hidden = translation.readOnly = !settings.suggestions;
  element("file").accept = settings.supportedFilesFormat.join(",");
  element("formats").textContent = "Word, HTML, subtitles (SRT, WebVTT), gettext PO, XLIFF or plain text";
  listen();
  chooseLanguages(settings.language.source.code, settings.language.target.code);
} catch (error) {
  say("status", error.message, true);
}
