// The bar at the top: the case's state, undo, export and approval.

import { download } from "./api.js";
import { showComparison } from "./comparison.js";
import { sendToPacs } from "./delivery.js";
import { ask } from "./dialog.js";
import { $, field, fill, h } from "./dom.js";
import { showHelp } from "./keyboard.js";
import { statePill } from "./list.js";
import { leavePractice, startPractice } from "./practice.js";
import { edit, exportAs, settled, step } from "./session.js";
import { isLocked, state, update, watch } from "./state.js";
import { startRuler } from "./tools.js";

function draw() {
  const { view, practice } = state;
  fill($("#title"), view.name, view.patient && h("span", null, view.patient));
  fill($("#state"), practice ? h("span.pill.corrected", null, "Practice") : statePill(view.state));
  $("#actions").hidden = !view.points;
  $("#undo").disabled = !view.can_undo || practice;
  $("#redo").disabled = !view.can_redo || practice;
  $("#compare").disabled = $("#export").disabled = $("#approve").disabled = practice;
  $("#practice").hidden = view.kind !== "ceph" || view.is_empty;
  fill($("#practice"), practice ? "Leave practice" : "Practice");
  fill($("#approve"), isLocked() ? "Reopen" : "Approve").classList.toggle("primary", !isLocked());
}

async function approve() {
  update({ tool: null });
  if (isLocked()) return edit({ op: "reopen" });
  const name = h("input", { name: "by", required: true, maxlength: 200, value: sessionStorage.approver });
  const { id, delivery } = state.view;
  const sends = delivery && h("input", { type: "checkbox", checked: true });
  const isApproved = await ask("Approve this result", [
    h("strong", null, [state.view.name, state.view.patient].filter(Boolean).join(" · ")),
    h("p", null, "You confirm that you have checked its points. Reports will carry your name and the time."),
    field("Your name", name),
    sends && h("label.check", null, sends, `Send the report to ${delivery.pacs}`),
  ], "Approve", ({ by }) => edit({ op: "approve", by: (sessionStorage.approver = by) }));
  $("#stage").focus(); // On the button, a second Enter would reopen it.
  if (isApproved && sends?.checked && state.view.id === id) await sendToPacs();
}

$("#export-menu").onclick = async ({ target }) => {
  const output = target.closest("[data-export]")?.dataset.export;
  if (!output) return;
  $("#export-menu").hidePopover();
  if (output !== "all") return exportAs(output);
  await settled();
  await download("measures");
};
// The keys stay with the selected point when these are clicked.
for (const id of ["#toolbar", "#undo", "#redo"]) $(id).onmousedown = (event) => event.preventDefault();
$("#toggle-list").onclick = () => document.body.classList.toggle("no-list");
$("#undo").onclick = () => step("undo");
$("#redo").onclick = () => step("redo");
$("#practice").onclick = () => (state.practice ? leavePractice() : startPractice());
$("#compare").onclick = showComparison;
$("#approve").onclick = approve;
$("#ruler").onclick = startRuler;
$("#help").onclick = showHelp;
watch(["view", "practice"], draw);
watch(["saving", "practice"], () => fill($("#saved"), !state.practice && state.saving).classList.toggle("failed", state.saving === "Not saved"));
