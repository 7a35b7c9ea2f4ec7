// What takes two clicks on the image: the ruler, a new tooth and a new finding.

import { fitWhole } from "./camera.js";
import { ask, decimal, decimalInput } from "./dialog.js";
import { $, field, h, select } from "./dom.js";
import { selectPoint } from "./points.js";
import { edit } from "./session.js";
import { state, update } from "./state.js";

export const ROOTS = [[1, "1 root"], [2, "2 roots"], [3, "3 roots"]];

export const numberChoices = () => [[null, "?"], ...state.view.numbers];

function start(title, prompts, finish, isBox = false) {
  update({ selected: null, tool: { title, prompts, finish, isBox, clicks: [] } });
  $("#stage").focus();
}

export async function toolClick(at) {
  const tool = { ...state.tool, clicks: [...state.tool.clicks, at] };
  if (tool.clicks.length > 2) return;
  update({ tool });
  if (tool.clicks.length < 2) return;
  try {
    await tool.finish(tool.clicks);
  } finally {
    update({ tool: null });
  }
}

export function startRuler() {
  const prompts = ["Click a mark on the ruler.", "Click a second mark, as far from the first as you can."];
  fitWhole();
  start("Set the spacing", prompts, (ends) => ask(
    "Set the spacing",
    field("Distance between the two marks, in mm", decimalInput("mm", { required: true })),
    "Set",
    ({ mm }) => edit({ op: "ruler", ends, mm: decimal(mm) }),
  ));
}

const firstPointOf = (isOwner) =>
  state.view.points.filter(({ point }) => isOwner(point)).sort((a, b) => a.order - b.order)[0];

export function startTooth() {
  const prompts = ["Click the middle of the crown’s edge.", "Click where the root ends, or leaves the image."];
  start("Add a tooth", prompts, async ([crown, root]) => {
    const before = state.view.teeth.map((tooth) => `${tooth.box}`);
    const rootCount = select(ROOTS, 1, { name: "roots" });
    const onchange = ({ target: { value: fdi } }) => (rootCount.value = fdi % 10 < 6 ? 1 : fdi < 30 ? 3 : 2);
    const isAdded = await ask("Add a tooth", [
      h("div.pair", null,
        field("Number", select(numberChoices(), null, { name: "fdi", onchange })),
        field("Roots", rootCount)),
      h("p.caption", null, "You will be asked for its points next."),
    ], "Add", ({ fdi, roots }) => edit({ op: "add-tooth", crown, root, fdi: decimal(fdi), roots: +roots }));
    const added = state.view.teeth.findIndex((tooth) => !before.includes(`${tooth.box}`));
    if (isAdded) selectPoint(firstPointOf((point) => point.tooth === added));
  });
}

export function startFinding(kind, title) {
  start(title, ["Click one corner of it.", "Click the opposite corner."], async (corners) => {
    await edit({ op: "add-finding", kind, corners });
    selectPoint(firstPointOf((point) => point.finding === state.view.findings.length - 1));
  }, true);
}
