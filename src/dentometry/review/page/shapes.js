// The shapes that the server draws a result with, as SVG.

import { svg } from "./dom.js";

const SHADOW = "#05080c";
const ANCHORS = { left: "start", centre: "middle", right: "end" };

export function line(shape) {
  return svg(shape.closed ? "polygon" : "polyline", {
    class: "line",
    points: shape.points.join(" "),
    stroke: shape.colour,
    "stroke-width": shape.width,
    "stroke-opacity": shape.opacity,
    "stroke-dasharray": shape.dashed && `5 ${4 + shape.width}`,
    fill: shape.colour,
    "fill-opacity": shape.fill_opacity,
  });
}

export function ellipse({ centre, radii, angle_deg, colour, opacity, fill_opacity }) {
  return svg("ellipse", {
    class: "ellipse",
    rx: radii[0],
    ry: radii[1],
    transform: `translate(${centre}) rotate(${angle_deg})`,
    stroke: colour,
    "stroke-width": 0.9,
    "stroke-opacity": opacity,
    fill: colour,
    "fill-opacity": fill_opacity,
  });
}

/** At the origin, like `label`: both keep their size while the image is zoomed. */
export const dot = ({ colour, radius }) =>
  svg("circle", { class: "dot", r: radius + 0.6, fill: colour, stroke: SHADOW, "stroke-width": 1.2 });

export function label(shape, { offset: [x, y], size: [width, height], leader }) {
  const box = { x: x - width / 2, y: y - height / 2, width, height, rx: 7 };
  return svg("g", { class: shape.background ? "label" : "label bare" },
    leader && svg("path", { class: "leader", d: `M0 0L${leader}` }),
    shape.background && svg("rect", { ...box, fill: shape.background, "fill-opacity": 0.88 }),
    text({ ...shape, centre: [x, y], bold: true, align: "centre" }));
}

const text = ({ centre: [x, y], text: content, colour, size, bold, align }) =>
  svg("text", {
    x,
    y: y + 0.357 * size,
    fill: colour,
    "font-size": size,
    "font-weight": bold ? 600 : 400,
    "text-anchor": ANCHORS[align],
  }, content);

/** A chart that scales as a whole. */
export function figure({ frame, shapes }, title) {
  const placed = (shape) => svg("g", { transform: `translate(${shape.centre})` }, dot(shape));
  const painters = { line, text, dot: placed };
  return svg("svg", { class: "figure", viewBox: frame.join(" "), role: "img", "aria-label": title },
    shapes.map((shape) => painters[shape.type](shape)));
}
