// What the PACS has of a case that came through the listener.

import { get } from "./api.js";
import { $, button, fill, h, kept } from "./dom.js";
import { casePath, change, isBusy, reload } from "./session.js";
import { state, watch } from "./state.js";

export const sendToPacs = () => change("send");

function line(delivery) {
  const verb = delivery.state === "rejected" ? "Send again" : "Send";
  return h(`div.delivery.${delivery.state}`, null,
    h("span", null, delivery.sentence),
    delivery.can_send && button(verb, sendToPacs, { class: "primary" }));
}

/** The listener's progress is no change of the result, so it has to be asked for. */
export async function followDelivery() {
  const { view } = state;
  if (!view?.delivery || view.delivery.state === "stored" || isBusy() || $("dialog")) return;
  const now = await get(casePath("delivery"));
  if (view === state.view && now?.sentence !== view.delivery.sentence) await reload();
}

watch(["view", "practice"], () => {
  const { view, practice } = state;
  fill($("#delivery"), !practice && view.delivery && kept(line, view.delivery));
});
