// The panel beside the image, and its tabs.

import { $, button, fill, h, kept } from "./dom.js";
import { detailsPanel } from "./panels/details.js";
import { measuresPanel } from "./panels/measures.js";
import { pointsPanel } from "./panels/points.js";
import { practicePanel } from "./panels/practice.js";
import { refusalPanel, stopTracing } from "./panels/refusal.js";
import { teethPanel } from "./panels/teeth.js";
import { isLocked, state, update, watch } from "./state.js";
import { startRuler } from "./tools.js";

const panel = $("#panel");

const tabsOf = ({ kind }) => ({
  measures: kind === "ceph" ? ["Measures", measuresPanel] : ["Teeth", teethPanel],
  points: ["Points", pointsPanel],
  details: ["Details", detailsPanel],
});

const notice = (text, ...action) => h("div.notice", null, h("span.grow", null, text), action.length && button(...action));

function notices(view) {
  const setIt = view.kind === "ceph" ? ["Use the ruler", startRuler] : ["Set it", () => update({ tab: "details" })];
  return [
    view.is_empty && !isLocked() && notice("Nothing is traced yet.", "Stop tracing", stopTracing),
    state.tab === "measures" && !view.has_spacing && notice("No spacing, so no millimetres.", ...(isLocked() ? [] : setIt)),
    state.tab === "measures" && view.warnings.map((line) => h("p.warning", null, line)),
  ];
}

const tabButton = (key, name, isChosen) =>
  button(name, () => update({ tab: key }), { role: "tab", id: `tab-${key}`, "aria-selected": `${isChosen}` });

function content(view) {
  if (view.refusal) return refusalPanel(view);
  return state.practice ? practicePanel() : [notices(view), tabsOf(view)[state.tab][1](view)];
}

let shown = "";
/** Drawing anew between a press and its release would lose the click. */
let isPressed = false;
let isOwed = false;
/** A list then shows what the user chose, which the server may have turned down. */
let hasChosen = false;

function draw() {
  const { view, practice, tab } = state;
  if (!view || (isOwed = isPressed)) return;
  $("aside").hidden = false;
  fill($("#tabs"), !view.refusal && !practice && Object.entries(tabsOf(view)).map(([key, [name]]) =>
    kept(tabButton, key, name, key === tab)));
  fill($("#cautions"), view.cautions?.join(" "));

  const isSame = shown === (shown = `${view.id} ${tab} ${practice ? Boolean(practice.marked) : ""}`);
  const focused = isSame && panel.contains(document.activeElement) ? document.activeElement : null;
  const typed = focused?.matches("input[data-typing]") ? focused : null;
  const isOpen = $("#summary")?.open;
  if (typed) return void (isOwed = true);
  if (hasChosen || !isSame) fill(panel);
  hasChosen = false;
  fill(panel, content(view));
  if (!isSame) panel.scrollTop = 0;
  if (isOpen) $("#summary")?.setAttribute("open", "");
  if (focused?.id) document.getElementById(focused.id)?.focus();
}

const catchUp = () => setTimeout(() => isOwed && draw());

// What is half typed is not drawn over.
panel.oninput = ({ target }) => (target.dataset.typing = "");
panel.addEventListener("change", ({ target }) => {
  delete target.dataset.typing;
  hasChosen = true;
}, true);
panel.addEventListener("focusout", catchUp);
$("aside").addEventListener("pointerdown", ({ target }) => (isPressed = !target.closest("select")));
for (const ending of ["pointerup", "pointercancel"]) {
  addEventListener(ending, () => {
    setTimeout(() => (isPressed = false));
    catchUp();
  });
}
watch(["view", "tab", "practice", "mouth"], draw);
watch(["selected"], () => {
  if (state.tab !== "points" && !state.practice) return;
  draw();
  panel.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
});
