// The list of cases. The server keeps it in order, the least certain first.

import { get } from "./api.js";
import { $, capitalised, counted, fill, h } from "./dom.js";
import { isBusy, openCase } from "./session.js";
import { isLocked, state, update, watch } from "./state.js";

const MOST_ROWS = 300;
const KINDS = { ceph: "Cephalogram", periapical: "Periapical" };
/** The doubt that fills the meter. At 1, the model's regions are as large as readers'. */
const MOST_DOUBT = 2;
let known = "";

export const statePill = (name) => h(`span.pill.${name}`, null, name === "waiting" ? "Waiting" : capitalised(name));

function shown() {
  const [words, wanted] = [$("#search").value.toLowerCase(), $("#filter").value];
  return state.cases.filter((one) =>
    (!wanted || one.state === wanted) && `${one.name} ${one.patient}`.toLowerCase().includes(words));
}

function row(one) {
  const parts = one.name.split("/");
  const detail = [one.patient, !one.patient && KINDS[one.kind], parts.slice(0, -1).join("/")];
  const share = Math.min(one.doubt / MOST_DOUBT, 1);
  return h("button.case", { title: one.name, "aria-current": `${one.id === state.view?.id}`, onclick: () => open(one.id) },
    h("span.name", null, parts.at(-1)),
    statePill(one.state),
    h("span.detail", null, detail.filter(Boolean).join(" · ")),
    one.kind && h("span.meter", { title: "How unsure the model was" }, h("i", { style: { width: `${100 * share}%` } })));
}

function draw() {
  const cases = shown();
  const waiting = state.cases.filter((one) => one.state === "waiting").length;
  const total = counted(state.cases.length, "case");
  fill($("#count"), state.isSearching ? "Looking for cases…"
    : waiting ? `${total}, ${waiting} to analyse…`
    : state.cases.length > 1 && `${total}, least certain first`);
  const rest = cases.length - MOST_ROWS;
  fill($("#cases"), cases.slice(0, MOST_ROWS).map(row),
    rest > 0 && h("p.caption", null, `And ${rest} more. Search or filter to find them.`));
}

/** As it was when the case was opened. Approving it sends it to the end of the list. */
let order = [];

export async function open(id) {
  order = shown();
  // Opening the open case again would end a drag that begins meanwhile.
  if (id !== state.view?.id || isBusy()) await openCase(id);
  $("#stage").focus();
  $(".case[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

export function openNeighbour(direction) {
  const cases = isLocked() ? order : shown();
  const index = cases.findIndex((one) => one.id === state.view.id);
  const next = cases.at((index + direction) % cases.length);
  return next && open(next.id);
}

export async function refreshList() {
  const answer = await get("cases");
  const text = JSON.stringify(answer);
  if (text === known) return;
  known = text;
  update({ cases: answer.cases, isSearching: answer.is_searching, folder: answer.folder });
}

/** The case of the address, after a reload; or else the first that has something to check. */
export function openFirst() {
  if (state.view || state.isSearching || isBusy()) return;
  const { cases } = state;
  const first = cases.find(({ id }) => `#${id}` === location.hash) ??
    cases.find((one) => one.state !== "refused") ?? cases[0];
  return first && open(first.id);
}

let drawn = "";
watch(["cases"], draw);
watch(["view"], () => {
  const { id, state: name, patient } = state.view;
  if (drawn === (drawn = `${id} ${name} ${patient}`)) return;
  draw();
  refreshList();
});
$("#search").oninput = $("#filter").onchange = draw;
