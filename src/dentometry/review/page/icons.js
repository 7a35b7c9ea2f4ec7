import { h, svg } from "./dom.js";

const PATHS = {
  list: "M4 5h16v14H4zM10 5v14",
  undo: "M8 5 4 9l4 4M4 9h10a5 5 0 0 1 0 10h-4",
  redo: "m16 5 4 4-4 4m4-4H10a5 5 0 0 0 0 10h4",
  help: "M12 3a9 9 0 1 0 .01 0M9.5 9.5a2.5 2.5 0 1 1 3.7 2.2c-.8.5-1.2 1-1.2 1.8m0 3v.1",
  fit: "M4 9V4h5m6 0h5v5m0 6v5h-5m-6 0H4v-5",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  turn: "M19 12a7 7 0 1 1-2.5-5.4L19 9m0-5v5h-5",
  sun: "M12 8a4 4 0 1 0 .01 0M12 2v2m0 16v2M2 12h2m16 0h2M5 5l1.5 1.5m11 11L19 19M5 19l1.5-1.5m11-11L19 5",
  invert: "M12 4a8 8 0 1 0 .01 0v16m2-15v14m2-13v12m2-10v8",
  layers: "m12 4 9 5-9 5-9-5zM3 14l9 5 9-5",
  heat: "M12 11a1 1 0 1 0 .01 0M12 7a5 5 0 1 0 .01 0M12 3a9 9 0 1 0 .01 0",
  ruler: "M3 16 16 3l5 5L8 21zm4-4 2 2m1-5 2 2m1-5 2 2",
  swap: "M4 8h15l-4-4M20 16H5l4 4",
  trash: "M5 7h14M10 4h4M7 7l1 13h8l1-13",
  close: "m6 6 12 12M6 18 18 6",
};

export const icon = (name) =>
  svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));

export const iconButton = (name, title, onclick, attributes) =>
  h("button.icon", { type: "button", title, onclick, ...attributes }, icon(name));
