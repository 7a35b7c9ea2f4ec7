// All of one patient's periapicals: their chart, and which images they are.

import { get, post } from "./api.js";
import { ask, showDialog } from "./dialog.js";
import { button, counted, fill, h } from "./dom.js";
import { open, refreshList } from "./list.js";
import { notes, statements } from "./panels/parts.js";
import { casePath, change, reload } from "./session.js";
import { figure } from "./shapes.js";
import { state, update, watch } from "./state.js";

const MOST_CHOICES = 200;
const PAUSE_MS = 250;

async function fetchMouth() {
  const { id } = state.view;
  const mouth = await get(casePath("mouth"));
  // Drawing the panel anew for nothing would close a list that the user has open.
  if (state.view.id === id && JSON.stringify(mouth) !== JSON.stringify(state.mouth)) update({ mouth });
}

export async function showMouth() {
  await fetchMouth();
  const { mouth, view } = state;
  const members = state.cases.filter(({ id }) => mouth.members.includes(id));
  const dialog = showDialog(["Chart of the mouth", view.patient].filter(Boolean).join(" · "), [
    figure(mouth, "Chart of the mouth"),
    statements(mouth.summary),
    h("div.toolrow.wrap", null, h("span.caption", null, `From ${counted(members.length, "image")}:`),
      members.map((one) => button(one.name, () => (dialog.close(), open(one.id))))),
    notes([...mouth.notes, ...view.cautions.slice(1)]),
  ], { isWide: true });
}

export function chooseImages() {
  const { view, mouth } = state;
  const others = state.cases
    .filter((one) => one.kind === "periapical" && !mouth.members.includes(one.id))
    .sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  const chosen = new Set();
  const list = h("div.choices");
  const choice = ({ id, name, patient }) => h("label.check", null,
    h("input", { type: "checkbox", checked: chosen.has(id), onchange: () => chosen.delete(id) || chosen.add(id) }),
    [name, patient].filter(Boolean).join(" · "));
  const narrow = (words) => fill(list, others
    .filter(({ name }) => name.toLowerCase().includes(words.toLowerCase()))
    .slice(0, MOST_CHOICES).map(choice));
  narrow("");
  return ask("Add images of this patient", others.length ? [
    h("input", { type: "search", placeholder: "Search", oninput: ({ target }) => narrow(target.value) }),
    list,
  ] : h("p", null, "No other periapical is open. Add files first."), "Add", async () => {
    if (!chosen.size) return;
    await post("group", { ids: [view.id, ...chosen] });
    await Promise.all([refreshList(), reload()]);
  });
}

export const leaveGroup = () => change("ungroup");

// The mouth waits for the point to be let go, and for a pause in a run of nudges.
let fetched = null;
let timer;
watch(["view", "cases"], () => {
  const { view, cases } = state;
  if (view?.kind !== "periapical") return;
  const basis = [view.label_spots, cases];
  if (basis.every((part, index) => part === fetched?.[index])) return;
  fetched = basis;
  clearTimeout(timer);
  timer = setTimeout(() => state.view.kind === "periapical" && fetchMouth(), state.moving ? PAUSE_MS : 0);
});
