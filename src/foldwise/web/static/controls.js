// Controls whose look follows from others. Each is worked out again whenever the view is drawn.

import { find, findAll, on } from "./dom.js";

// A checkbox with data-ticks stands for all those of that name, and with data-total for those on other pages.
const boxesOf = (all) => [...all.form.querySelectorAll(`input[type=checkbox][name=${all.dataset.ticks}]`)];

function countTicks() {
  const all = find("[data-ticks]");
  if (!all) return;
  const boxes = boxesOf(all);
  const total = Number(all.dataset.total ?? boxes.length);
  let ticked = boxes.filter((each) => each.checked).length;
  all.checked = ticked > 0 && ticked === boxes.length && (all.checked || ticked === total);
  all.indeterminate = ticked > 0 && !all.checked;
  if (all.checked) ticked = total;
  for (const control of findAll("[data-needs-ticks]")) control.disabled = !ticked;
  for (const count of findAll("[data-count]")) count.textContent = ticked ? ticked.toLocaleString("en") : "";
  all.form.dispatchEvent(new CustomEvent("ticked", { bubbles: true, detail: ticked }));
}

on("change", "input[type=checkbox]", (box) => {
  if (box.dataset.ticks) for (const each of boxesOf(box)) each.checked = box.checked;
  countTicks();
});

function followSlider() {
  const slider = find("#slider");
  if (!slider) return;
  const chosen = (element) => element.dataset.step === slider.value;
  for (const point of findAll(".curve [data-step]")) point.classList.toggle("chosen", chosen(point));
  for (const meaning of findAll("output [data-step]")) meaning.hidden = !chosen(meaning);
  const { budget, label } = find("output [data-step]:not([hidden])").dataset;
  slider.form.elements.budget.value = budget;
  slider.ariaValueText = label;
}
on("input", "#slider", followSlider);

document.addEventListener("shown", () => {
  countTicks();
  followSlider();
});

// Each edit of a draft is sent, so that its figures follow. One sender can stand in several rows.
on("change", "form[data-draft]", (form, { target }) => {
  for (const twin of form.querySelectorAll("[type=checkbox]")) {
    if (twin.name === target.name && twin.value === target.value) twin.checked = target.checked;
  }
  form.requestSubmit();
});

on("change", "select", ({ form, dataset, value }) => {
  if (!form?.matches("[data-saves]")) return;
  if (dataset.folder) [form.elements.folder.value, form.elements.mode.value] = [dataset.folder, value];
  form.requestSubmit();
});

document.addEventListener("click", (event) => {
  if (!event.target.closest(".health")) find(".health").open = false;
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") find(".health").open = false;
});
