// The patient, the spacing, and what was changed.

import { decimal, decimalInput } from "../dialog.js";
import { button, field, h, select } from "../dom.js";
import { change, edit } from "../session.js";
import { isLocked, state } from "../state.js";
import { startRuler } from "../tools.js";
import { notes, section } from "./parts.js";

const SEXES = [[null, "Not known"], ["female", "Female"], ["male", "Male"]];

const whenValid = (act) => ({ target }) => target.reportValidity() && act(target.value);

// The other field is read when the edit's turn comes, since it may have just changed too.
const setPatient = (changes) => change("edit", () => {
  const { age, sex } = state.view.person;
  return { edit: { op: "patient", age, sex, ...changes } };
});

function patient({ person }) {
  const rename = (name) => change("name", { name, was: person.typed_name });
  const disabled = isLocked();
  const age = person.age === null ? null : Math.round(10 * person.age) / 10;
  return section("Patient",
    field("Name, for the PDF and DICOM reports", h("input", {
      id: "name", value: person.name, maxlength: 200, autocomplete: "off", disabled: person.is_name_fixed || (disabled && Boolean(person.name)),
      title: person.is_name_fixed && "From the file, or from another image of this patient",
      onchange: whenValid(rename),
    })),
    person.id && h("p.caption", null, `ID ${person.id}`),
    h("div.pair", null,
      field("Age in years", decimalInput("age", {
        id: "age", value: age, disabled, onchange: whenValid((text) => setPatient({ age: decimal(text) })),
      })),
      field("Sex", select(SEXES, person.sex, { id: "sex", disabled, onchange: whenValid((sex) => setPatient({ sex: sex || null })) }))));
}

function spacing(view) {
  const onchange = whenValid((text) => text.trim() && edit({ op: "spacing", mm: decimal(text) }));
  return section("Spacing", h("p", null, view.spacing), h("fieldset.pair", { disabled: isLocked() },
    button("Measure a ruler", startRuler),
    field("Or type mm per pixel", decimalInput("mm", { id: "spacing", onchange }))));
}

export const detailsPanel = (view) => [
  patient(view),
  spacing(view),
  section("Review",
    view.approval && h("p", null, `Approved by ${view.approval}.`),
    view.corrections.length ? h("ul", null, view.corrections.map((line) => h("li", null, line)))
      : h("p", null, "No point was changed.")),
  notes([view.model, `Saved in ${view.result_file}`]),
];
