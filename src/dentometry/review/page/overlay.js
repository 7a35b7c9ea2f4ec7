// Paints the drawing, and the marks of what the user is doing, over the radiograph.

import { camera, onMove, toStage } from "./camera.js";
import { $, fill, kept, svg } from "./dom.js";
import { dot, ellipse, label, line } from "./shapes.js";
import { selectedPoint, state, watch } from "./state.js";

/** A display unit, in pixels of the screen. */
const UNIT = 0.76;
/** Zoomed out further than this, labels would cover each other. */
const LEAST_ZOOM_FOR_LABELS = 0.6;
const overlay = $("#overlay");

const anchors = new WeakMap();

function place(holder) {
  holder.setAttribute("transform", `translate(${toStage(anchors.get(holder))}) scale(${UNIT})`);
  return holder;
}

const pin = (at, build, ...facts) => kept(() => {
  const holder = svg("g", null, build(...facts));
  anchors.set(holder, at);
  return place(holder);
}, at, build.name, facts);

/** Lines lie in the image's frame. Pins are placed one by one, so that they keep their size. */
class Layer {
  lines = svg("g", { class: "in-image" });
  pins = svg("g");

  constructor() {
    overlay.append(this.lines, this.pins);
  }

  paint(lines, pins) {
    fill(this.lines, lines);
    fill(this.pins, pins);
  }

  place() {
    const { a, b, c, d, e, f } = camera.matrix;
    this.lines.setAttribute("transform", `matrix(${[a, b, c, d, e, f]})`);
    for (const holder of this.pins.children) place(holder);
  }
}

const drawing = new Layer();
const marks = new Layer();

function turnedWithView(spot) {
  const turn = ([x, y]) => [[x, y], [-y, x], [-x, -y], [y, -x]][camera.quarters];
  return { ...spot, offset: turn(spot.offset), leader: spot.leader && turn(spot.leader) };
}

function paintDrawing() {
  const { shapes = [], label_spots: spots = [] } = (state.practice ? state.practice.marked : state.view) ?? {};
  const ofType = (type) => shapes.filter((shape) => shape.type === type);
  const labels = ofType("label");
  drawing.paint(
    shapes.map((shape) => (shape.type === "line" ? kept(line, shape) : shape.type === "ellipse" && kept(ellipse, shape))),
    [
      ...ofType("dot").map((shape) => pin(shape.centre, dot, shape)),
      // A label that comes or goes during a drag has no spot until the point is let go.
      ...(labels.length === spots.length ? labels : []).map((shape, index) =>
        pin(shape.anchor, label, shape, turnedWithView(spots[index]))),
    ],
  );
}

const ring = (kind, radius, id) => svg("circle", { class: kind, r: radius, "data-point": id });

const cross = () => svg("path", { class: "was", d: "M-5-5 5 5M-5 5 5-5" });

/** The points that can be taken hold of now. */
export function handles() {
  if (state.practice) return state.practice.handles;
  const isShown = (point) => point.at && (!point.is_hidden || point.id === state.selected);
  return state.view?.points?.filter(isShown) ?? [];
}

function paintMarks() {
  const lines = [];
  const pins = handles().map((point) => {
    const isNeeded = state.highlighted?.includes(point.point.name);
    const kind = state.practice ? "own" : isNeeded ? "needed" : point.is_edited ? "edited" : "handle";
    return pin(point.at, ring, kind, { own: 4.5, edited: 7.5 }[kind] ?? 10, point.label);
  });
  if (state.practice) {
    const spot = { offset: [0, -18], size: [0, 0] };
    pins.push(...handles().map(({ at, label: text }) => pin(at, label, { text, colour: "#fff", size: 15 }, spot)));
  }
  const point = state.practice ? handles().find(({ id }) => id === state.selected) : selectedPoint();
  const at = state.moving ?? point?.at;
  if (point?.model_at && !state.practice && (point.is_edited || state.moving)) {
    if (at) lines.push(svg("path", { class: "trail", d: `M${point.model_at}L${at}` }));
    pins.push(pin(point.model_at, cross));
  }
  if (at) pins.push(pin(at, ring, "selected", 12));
  const clicks = state.tool?.clicks ?? [];
  if (clicks.length) {
    const [[x0, y0], [x1, y1]] = [clicks[0], clicks[1] ?? state.tool.pointer ?? clicks[0]];
    const d = state.tool.isBox ? `M${x0} ${y0}H${x1}V${y1}H${x0}z` : `M${x0} ${y0}L${x1} ${y1}`;
    lines.push(svg("path", { class: "drawn", d }));
    pins.push(...clicks.map((click) => pin(click, ring, "own", 4.5)));
  }
  marks.paint(lines, pins);
}

let quarters = 0;
onMove(() => {
  if (quarters !== camera.quarters) paintDrawing();
  quarters = camera.quarters;
  overlay.classList.toggle("far", camera.zoom < LEAST_ZOOM_FOR_LABELS * camera.fittingZoom);
  drawing.place();
  marks.place();
});
watch(["view", "practice"], paintDrawing);
watch(["view", "practice", "selected", "moving", "tool", "highlighted"], paintMarks);
