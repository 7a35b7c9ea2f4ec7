// Files and folders that are dropped or chosen, and the empty stage that asks for them.

import { post, Refusal, send } from "./api.js";
import { $, button, counted, fill, h, toast } from "./dom.js";
import { open, refreshList } from "./list.js";
import { state, watch } from "./state.js";

async function* filesIn(entry) {
  if (entry.isFile) return yield [entry.fullPath, await new Promise(entry.file.bind(entry))];
  const reader = entry.createReader();
  const next = () => new Promise(reader.readEntries.bind(reader));
  for (let batch = await next(); batch.length; batch = await next()) {
    for (const child of batch) yield* filesIn(child);
  }
}

async function* dropped(items) {
  for (const [entry, file] of items) {
    if (entry) yield* filesIn(entry);
    else if (file) yield [file.name, file];
  }
}

async function add(files) {
  const [ids, complaints] = [[], []];
  let [passedOver, hasResults] = [0, false];
  for await (const [name, file] of files) {
    hasResults ||= /\.\w+\.json$/i.test(name);
    try {
      const { id } = await (await send("PUT", `cases?${new URLSearchParams({ name })}`, file)).json();
      if (!id) passedOver += 1;
      else if (ids.push(id) === 1 && !$("dialog, input:focus")) await open(id);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      complaints.push(`${file.name}: ${error.message}`);
    }
  }
  await refreshList();
  const lines = [
    passedOver && `${counted(passedOver, "file")} passed over: not an image.`,
    hasResults && "To open result files with their corrections, name them after “dentometry review”.",
    complaints[0],
    complaints.length > 1 && `And ${complaints.length - 1} more.`,
  ].filter(Boolean);
  if (lines.length || ids.length > 1) toast([`${counted(ids.length, "image")} added.`, ...lines].join(" "));
}

async function openSamples() {
  await open((await post("samples")).id);
}

function drawWelcome() {
  $("#welcome").hidden = state.isSearching || state.cases.length > 0 || Boolean(state.view);
  if ($("#welcome").hidden) return;
  fill($("#welcome"),
    h("img", { src: "logo.svg", alt: "", width: 56, height: 56 }),
    h("h2", null, "Drop radiographs or folders here"),
    h("p", null, "Lateral cephalograms and periapicals, as DICOM, JPEG, PNG, TIFF, BMP or WebP."),
    h("div.buttons", null,
      button("Choose files", () => $("#files").click(), { class: "primary" }),
      button("Try the samples", openSamples)),
    h("p.caption", null, `Nothing leaves this computer. Copies and results are kept in ${state.folder}`));
}

for (const [opener, input] of [["#add-files", $("#files")], ["#add-folder", $("#folder")]]) {
  $(opener).onclick = () => input.click();
  input.onchange = () => {
    const files = [...input.files].map((file) => [file.webkitRelativePath || file.name, file]);
    input.value = "";
    return add(files);
  };
}
document.ondragover = (event) => {
  event.preventDefault();
  $("#drop").hidden = !event.dataTransfer.types.includes("Files");
};
document.ondragleave = (event) => event.relatedTarget || ($("#drop").hidden = true);
document.ondrop = (event) => {
  event.preventDefault();
  $("#drop").hidden = true;
  // The items are gone once this handler returns.
  return add(dropped([...event.dataTransfer.items].map((item) => [item.webkitGetAsEntry(), item.getAsFile()])));
};
watch(["cases", "view"], drawWelcome);
