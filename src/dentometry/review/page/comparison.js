// The open case beside another of the same kind.

import { download, get, Refusal } from "./api.js";
import { showDialog } from "./dialog.js";
import { button, field, fill, h, select, toast } from "./dom.js";
import { iconButton } from "./icons.js";
import { notes, table } from "./panels/parts.js";
import { casePath } from "./session.js";
import { figure } from "./shapes.js";
import { state } from "./state.js";

function findings(found, path) {
  const legend = found.figures[0]?.legend ?? [];
  const isWarning = (note) => note.startsWith("Warning: ");
  return [
    h("div.toolrow", null, h("strong.grow", null, found.summary),
      ["PDF", "PNG", "CSV"].map((name) => button(name, () => download(path(`/${name.toLowerCase()}`))))),
    found.notes.filter(isWarning).map((note) => h("p.warning", null, note)),
    h("div.figures", null, found.figures.map((one) =>
      h("figure", null, h("figcaption", null, one.title), figure(one, one.title)))),
    h("p.legend", null, legend.map(([colour, text]) => [h("i", { style: { background: colour } }), text])),
    h("div.tables", null, found.tables.map((one) =>
      h("section", null, h("h3", null, one.title), table(one.headers, one.rows, one.exceeds)))),
    notes(found.notes.filter((note) => !isWarning(note))),
  ];
}

export function showComparison() {
  const { view } = state;
  const cases = state.cases.filter((one) => one.kind === view.kind);
  if (cases.length < 2) return toast("Add a second radiograph of this kind to compare it with.");
  const choices = [[null, "Choose a case"], ...cases
    .sort((a, b) => (b.patient === view.patient) - (a.patient === view.patient) || a.name.localeCompare(b.name))
    .map((one) => [one.id, [one.name, one.patient, one.taken].filter(Boolean).join(" · ")])];
  const own = cases.filter((one) => view.patient && one.patient === view.patient);
  const pair = own.length === 2 ? own.sort((a, b) => (a.taken ?? "").localeCompare(b.taken ?? "")) : [null, view];
  const [before, after] = pair.map((one) => one?.id ?? null).map((id) => select(choices, id, { onchange: compare }));
  const body = h("div");

  async function compare() {
    const ids = [before.value, after.value];
    fill(body, h("p.caption", null, "Choose two images of one patient."));
    if (ids.includes("") || ids[0] === ids[1]) return;
    const path = (rest = "") => casePath(`since/${ids[0]}${rest}`, ids[1]);
    const content = await get(path()).then((found) => findings(found, path), (error) =>
      error instanceof Refusal ? h("p.complaint", { role: "alert" }, error.message) : Promise.reject(error));
    if (before.value === ids[0] && after.value === ids[1]) fill(body, content);
  }

  function swap() {
    [before.value, after.value] = [after.value, before.value];
    return compare();
  }

  const choice = h("div.pair", null, field("Before", before), iconButton("swap", "Swap", swap), field("After", after));
  showDialog("Compare", [choice, body], { isWide: true });
  return compare();
}
