// One gesture does one thing, and does it to what the person saw.

import { find, findAll, on } from "./dom.js";

const REACTION_MS = 500; // Sooner than this, a click or a key was meant for what was there before.
const ACTING = "main button:not([type=button]), [role=option]";
const timers = {};

// page.css takes the pointer away while the class "no-pointer" is set.
function deafen(sense) {
  const { classList } = document.documentElement;
  classList.add(sense);
  clearTimeout(timers[sense]);
  timers[sense] = setTimeout(() => classList.remove(sense), REACTION_MS);
}
export const hearsKeys = () => !document.documentElement.classList.contains("no-keys");

function guardClick(event) {
  const control = event.target.closest(ACTING);
  if (!control || !event.detail) return; // A key or a script clicked.
  if (event.detail > 1) { // The system's double click may be slower than REACTION_MS.
    event.preventDefault();
    event.stopPropagation();
  }
  deafen("no-pointer");
  control.blur(); // Or Space, meant to scroll, would press it again.
}
document.addEventListener("click", guardClick, { capture: true });

// Enter on these would press their form's first button.
on("keydown", "input:not([type=text], [type=search]), select", (_, event) => {
  if (event.key === "Enter") event.preventDefault();
});
on("keydown", "button", (_, event) => event.repeat && event.key === "Enter" && event.preventDefault());

// A refresh that nobody asked for may move a button, or give a key another meaning.
const keys = () => [find("#answer [name=mail]"), ...findAll(".choice, #take-back input")].map((each) => each?.value).join();
const places = () => new Map(findAll("main button, main [type=checkbox]").map((each) =>
  [each, `${each.value} ${each.matches(":disabled")} ${Math.round(each.getBoundingClientRect().top)}`]));

let before;
document.addEventListener("refreshing", () => (before = { keys: keys(), places: places() }));
document.addEventListener("refreshed", () => {
  if (keys() !== before.keys) deafen("no-keys");
  if ([...places()].some(([control, place]) => place !== before.places.get(control))) deafen("no-pointer");
});
