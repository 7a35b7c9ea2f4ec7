// From the image's pixels to the stage: zoom, pan and quarter turns.

import { $ } from "./dom.js";

const stage = $("#stage");
const MOST_ZOOM = 16;
const GLIDE_MS = 160;
const MARGINS = { left: 56, right: 12, top: 12, bottom: 58 };

let image = { width: 1, height: 1, aspect: 1 };
/** The image point at the middle of the stage, the zoom, the turn, and the box that it `fits`. */
let pose = { x: 0, y: 0, zoom: 1, quarters: 0 };
let goal = pose;
let frame;
const followers = [];

export const camera = { matrix: new DOMMatrix(), zoom: 1, quarters: 0, fittingZoom: 1 };

export const onMove = (follower) => followers.push(follower);

const turned = ({ zoom, quarters }) =>
  new DOMMatrix().rotate(90 * quarters).scale(zoom, zoom * image.aspect);

function apply(next) {
  pose = next;
  const middle = new DOMMatrix().translate(stage.clientWidth / 2, stage.clientHeight / 2);
  camera.matrix = middle.multiply(turned(pose)).translate(-pose.x, -pose.y);
  Object.assign(camera, { zoom: pose.zoom, quarters: pose.quarters });
  followers.forEach((follower) => follower());
}

function jump(next) {
  cancelAnimationFrame(frame);
  apply((goal = next));
}

function glide(next) {
  if (matchMedia("(prefers-reduced-motion)").matches) return jump(next);
  cancelAnimationFrame(frame);
  const [from, start] = [pose, performance.now()];
  goal = next;
  const advance = () => {
    const share = 1 - (1 - Math.min((performance.now() - start) / GLIDE_MS, 1)) ** 3;
    const between = (a, b) => a + share * (b - a);
    // Going by the inverse of the zoom keeps the point under the pointer still.
    const zoom = 1 / between(1 / from.zoom, 1 / next.zoom);
    apply({ ...next, x: between(from.x, next.x), y: between(from.y, next.y), zoom });
    if (share < 1) frame = requestAnimationFrame(advance);
  };
  frame = requestAnimationFrame(advance);
}

const through = (matrix, [x, y]) => {
  const point = matrix.transformPoint({ x, y });
  return [point.x, point.y];
};

export const toStage = (point) => through(camera.matrix, point);

export const toImage = (point) => through(camera.matrix.inverse(), point);

/** A direction on the stage, as one in the image of one pixel. */
export const stepInImage = (direction) =>
  through(new DOMMatrix().rotate(-90 * pose.quarters), direction).map(Math.round);

const whole = () => [-0.5, -0.5, image.width - 0.5, image.height - 0.5];

export const clamped = ([x, y]) =>
  [Math.min(Math.max(x, 0), image.width - 1), Math.min(Math.max(y, 0), image.height - 1)];

function fitting([x0, y0, x1, y1], quarters = pose.quarters) {
  const size = through(turned({ zoom: 1, quarters }), [x1 - x0, y1 - y0]).map(Math.abs);
  const { left, right, top, bottom } = MARGINS;
  const room = [stage.clientWidth - left - right, stage.clientHeight - top - bottom];
  const zoom = Math.max(Math.min(room[0] / size[0], room[1] / size[1], MOST_ZOOM), 1e-3);
  const shift = through(turned({ zoom, quarters }).inverse(), [(right - left) / 2, (bottom - top) / 2]);
  return { x: (x0 + x1) / 2 + shift[0], y: (y0 + y1) / 2 + shift[1], zoom, quarters, fits: [x0, y0, x1, y1] };
}

export function look(at, isNew) {
  image = at;
  camera.fittingZoom = fitting(image.focus, image.quarters).zoom;
  if (isNew) jump(fitting(image.focus, image.quarters));
}

export const fitTracing = () => glide(fitting(image.focus));

export const fitWhole = () => glide(fitting(whole()));

/** The tracing; or the whole image, if the tracing is fitted already. */
export function fit() {
  const next = fitting(image.focus);
  const isThere = ["x", "y", "zoom"].every((key) => Math.abs(next[key] - goal[key]) < 1e-6);
  return isThere ? fitWhole() : fitTracing();
}

export const turn = () => jump(fitting(image.focus, (pose.quarters + 1) % 4));

export function zoomBy(factor, about = [stage.clientWidth / 2, stage.clientHeight / 2]) {
  const zoom = Math.min(Math.max(goal.zoom * factor, fitting(whole()).zoom / 2), MOST_ZOOM);
  const [x, y] = toImage(about);
  const kept = pose.zoom / zoom;
  glide({ x: x + (pose.x - x) * kept, y: y + (pose.y - y) * kept, zoom, quarters: pose.quarters });
}

export function panBy(shift) {
  const [dx, dy] = through(turned(pose).inverse(), shift);
  const [x, y] = clamped([pose.x - dx, pose.y - dy]);
  jump({ ...pose, x, y, fits: null });
}

export function bringIntoView(point) {
  const [x, y] = toStage(point);
  const isClear = x > 70 && x < stage.clientWidth - 20 && y > 20 && y < stage.clientHeight - 70;
  if (!isClear) glide({ ...goal, x: point[0], y: point[1], fits: null });
}

new ResizeObserver(() => jump(goal.fits ? fitting(goal.fits) : goal)).observe(stage);
