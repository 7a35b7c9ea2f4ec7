// The bare radiograph, enlarged, about the point that is being placed.

import { camera, toStage } from "./camera.js";
import { $ } from "./dom.js";
import { state } from "./state.js";

const SIDE = 190;
const POWER = 3.5;
const magnifier = $("#magnifier");
const canvas = magnifier.firstElementChild;

export function magnify(point) {
  magnifier.hidden = !point || $("#radiograph").hidden;
  if (magnifier.hidden) return;
  const [x, y] = toStage(point);
  magnifier.classList.toggle("left", x > $("#stage").clientWidth - SIDE - 60 && y < SIDE + 60);

  const { width, height, aspect } = state.view.image;
  const zoom = POWER * camera.zoom * devicePixelRatio;
  canvas.width = canvas.height = SIDE * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.translate(canvas.width / 2, canvas.height / 2);
  context.rotate((camera.quarters * Math.PI) / 2);
  context.scale(zoom, zoom * aspect);
  context.drawImage($("#radiograph"), -point[0] - 0.5, -point[1] - 0.5, width, height);
}
