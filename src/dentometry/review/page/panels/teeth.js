// A periapical: its teeth with their sites, its findings, and the patient's summary.

import { button, capitalised, counted, h, kept, select } from "../dom.js";
import { iconButton } from "../icons.js";
import { chooseImages, leaveGroup, showMouth } from "../mouth.js";
import { selectNextMissing } from "../points.js";
import { choose, edit, isBusy } from "../session.js";
import { isLocked, state, update } from "../state.js";
import { numberChoices, ROOTS, startFinding, startTooth } from "../tools.js";
import { notes, section, summaryOf, track } from "./parts.js";

/** Teeth are known by their place in the list, so a selection does not outlast such an edit. */
const rearrange = (content) => (click) => {
  // The second half of a double click would hit the tooth that has moved up.
  if (click.detail > 1 || isBusy()) return;
  update({ selected: null });
  return edit(content);
};

function site([side, { loss, interval, stage, mm, colour, percent, range, bands, why_missing: why }]) {
  if (why) {
    return h("div.site", { "data-site": side },
      h("span.side", null, side), h("span.caption.reason", null, capitalised(why)), h("span.number", null, mm));
  }
  return h("div.site", { "data-site": side },
    h("span.side", null, side),
    h("span.number", null, h("b", null, loss), h("small", null, interval)),
    track(bands, percent / 100, range.map((end) => end / 100), colour),
    h("b", { style: { color: colour } }, stage),
    h("span.number", null, mm));
}

function tooth(one, index, numbers, disabled) {
  const changeTo = (op, key) => ({ target }) => edit({ op, tooth: index, [key]: Number(target.value) || null });
  const changeRoots = async (event) => {
    const { id } = state.view;
    await changeTo("roots", "roots")(event);
    if (state.view.id === id) selectNextMissing({ order: -1, point: { tooth: index } });
  };
  const furcation = { involved: "Furcation involved", "not seen": "No furcation lesion seen" }[one.furcation];
  return h("div.tooth", { "data-tooth": one.name },
    h("fieldset.toolrow", { disabled },
      select(numbers, one.fdi, { id: `fdi-${index}`, class: "fdi", title: "Tooth number", onchange: changeTo("number", "fdi") }),
      select(ROOTS, one.roots, { id: `roots-${index}`, title: "Roots", onchange: changeRoots }),
      h("span.grow.caption", { class: one.furcation === "involved" && "involved" }, furcation),
      iconButton("swap", "Swap mesial and distal", rearrange({ op: "swap", tooth: index })),
      iconButton("trash", "Delete the tooth", rearrange({ op: "delete-tooth", tooth: index }))),
    Object.entries(one.sites).map(site),
    one.is_doubled && h("p.warning", null, "Another tooth in this image has this number."));
}

const finding = ({ name }, index) => h("div.toolrow", null,
  h("span.grow", null, name),
  iconButton("trash", "Delete the finding", rearrange({ op: "delete-finding", finding: index })));

function patient(images, summary, mayLeave) {
  return section(`Patient, from ${counted(images, "image")}`,
    summaryOf(summary),
    h("div.toolrow", null,
      button("Mouth chart", showMouth),
      button("Add images…", chooseImages),
      mayLeave && button("Take this one out", leaveGroup)));
}

function tools(disabled, hasTeeth, numbering) {
  const numberings = [["fdi", "FDI"], ["universal", "Universal"]];
  return h("div.toolrow", null,
    button("Add tooth", startTooth, { disabled }),
    button("Other side", () => edit({ op: "side" }), {
      disabled: disabled || !hasTeeth,
      title: "The image shows the other side of the mouth: renumber all its teeth",
    }),
    h("span.grow"),
    select(numberings, numbering, { id: "numbering", title: "Numbering", onchange: ({ target }) => choose({ numbering: target.value }) }));
}

const head = () => h("div.site.head", null,
  h("span"), h("span.number", null, "Bone loss"), h("span.scale", null, "0 to 100%"),
  h("span", null, "Stage"), h("span.number", null, "CEJ–bone"));

const findings = (found, disabled) => section("Findings", h("fieldset", { disabled },
  found.map(finding),
  h("div.toolrow", null,
    button("Add resorbed ridge", () => startFinding("ARR", "Add a resorbed ridge")),
    button("Add widened ligament", () => startFinding("PLS", "Add a widened ligament space")))));

export function teethPanel(view) {
  const { mouth, numbering } = state;
  return [
    kept(tools, isLocked(), view.teeth.length > 0, numbering),
    view.teeth.length && kept(head),
    view.teeth.map((one, index) => kept(tooth, one, index, numberChoices(), isLocked())),
    kept(findings, view.findings, isLocked()),
    mouth && kept(patient, mouth.members.length, mouth.summary, view.is_grouped && !view.person.id),
    kept(notes, view.notes),
  ];
}
