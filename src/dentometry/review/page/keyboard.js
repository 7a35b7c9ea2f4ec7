// The keys, and the help that lists them.

import { panBy } from "./camera.js";
import { openNeighbour } from "./list.js";
import { showDialog } from "./dialog.js";
import { $, h } from "./dom.js";
import { cancelPress, isPressing } from "./pointer.js";
import { currentPoint, nudge, removePoint, resetPoint, selectNext } from "./points.js";
import { step } from "./session.js";
import { state, update } from "./state.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const BUTTONS = { f: "#fit", "+": "#zoom-in", "=": "#zoom-in", "-": "#zoom-out", i: "#invert", m: "#show-scores" };
const HELP = [
  ["Drag a point", "Move it, with a magnifier"],
  ["Drag elsewhere, wheel", "Pan, zoom"],
  ["Tab, Shift+Tab", "The next least certain point, and back"],
  ["Arrow keys", "Nudge the point by one pixel; with Shift by ten"],
  ["Delete", "Remove the point"],
  ["R", "Reset the point to the model’s"],
  ["Ctrl+Z, Ctrl+Y", "Undo, redo"],
  ["Escape", "Cancel, or let go of the point"],
  ["F, +, −", "Fit, zoom in, zoom out"],
  ["I, M", "Invert, score map"],
  ["Hold H", "See the bare radiograph"],
  ["Page Down, Page Up", "The next case, and the one before"],
];

export const showHelp = () => showDialog("Mouse and keyboard", h("dl.keys", null,
  HELP.map(([keys, what]) => [h("dt", null, keys), h("dd", null, what)])));

function escape() {
  if (isPressing()) return cancelPress();
  if (state.tool || state.selected) return update({ tool: null, selected: null });
  $("#panel").focus(); // Tab stays among the points, so this is the way out.
}

function actionFor(event) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (key === "?") return showHelp;
  if (!state.view || event.altKey) return null;
  if (key === "Escape") return escape;
  if (isPressing()) return null;
  if (event.ctrlKey || event.metaKey) {
    return ["y", "z"].includes(key) && (() => step(key === "y" || event.shiftKey ? "redo" : "undo"));
  }
  if (key === "PageDown" || key === "PageUp") {
    return !state.practice && (() => openNeighbour(key === "PageUp" ? -1 : 1));
  }
  if (event.target.matches("select")) return null;
  if (key in BUTTONS) return () => $(BUTTONS[key]).click();
  if (key === "h") return () => $("#overlay").classList.add("peeking");
  if (!event.target.matches("#stage, body")) return null;
  if (key in ARROWS) {
    if (!currentPoint()?.at) return () => panBy(ARROWS[key].map((value) => -60 * value));
    return () => nudge(ARROWS[key], event.shiftKey ? 10 : 1);
  }
  const next = state.view.points?.length && (() => selectNext(event.shiftKey ? -1 : 1));
  return { Tab: next, Delete: removePoint, Backspace: removePoint, r: resetPoint }[key];
}

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input") || $("dialog[open], .menu:popover-open")) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
for (const ending of ["keyup", "blur"]) {
  addEventListener(ending, () => $("#overlay").classList.remove("peeking"));
}
