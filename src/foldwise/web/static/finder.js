// The box that lists every folder, narrows the list as the person types, and makes new folders.

import { find, findAll, on } from "./dom.js";
import { hearsKeys } from "./gestures.js";
import { isBusy } from "./page.js";

let sent = ""; // What was typed for the answer under way.
let early = null; // A folder that was chosen while the last answer was under way, and for which message.

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function matches(typed) {
  const wanted = plain(typed);
  const rank = (name) => {
    const parts = plain(name).split("/");
    return [plain(name) === wanted, parts.includes(wanted), parts.some((part) => part.startsWith(wanted)),
      wanted.split(/\s+/).every((word) => plain(name).includes(word))].indexOf(true);
  };
  const names = JSON.parse(find(".finder").dataset.folders);
  return names.filter((name) => rank(name) >= 0).sort((a, b) => rank(a) - rank(b));
}

function offer() {
  const typed = find("#finder").value.trim();
  const found = matches(typed);
  const choices = found.map((folder) => ({ folder, field: "folder", label: folder }));
  if (typed && !found.some((folder) => folder.toLowerCase() === typed.toLowerCase())) {
    choices.push({ folder: typed, field: "new_folder", label: `New folder “${typed}”` });
  }
  find("#found").replaceChildren(...choices.map(({ folder, field, label }, place) => {
    const option = Object.assign(document.createElement("li"), { id: `found-${place}`, role: "option" });
    Object.assign(option.dataset, { folder, field });
    option.textContent = label;
    return option;
  }));
  expand(choices.length > 0);
  select(typed ? 0 : null); // With nothing typed, Enter must not file in whatever folder comes first.
}

function expand(open) {
  find("#found").hidden = !open;
  find("#finder").ariaExpanded = open;
}

function select(place) {
  const options = findAll("#found li");
  const chosen = place === null ? null : options.at(place % options.length);
  for (const option of options) option.ariaSelected = option === chosen;
  find("#finder").setAttribute("aria-activedescendant", chosen?.id ?? "");
  chosen?.scrollIntoView({ block: "nearest" });
}

function choose({ dataset: { field, folder } }) {
  if (isBusy() || find("#job")) {
    early = { option: { dataset: { field, folder } }, letter: find(".letter").id };
    return;
  }
  sent = find("#finder").value;
  Object.assign(find("#chosen"), { name: field, value: folder });
  leave();
  find("#chosen").click();
}

function leave() {
  find("#finder").value = "";
  find("main").focus({ preventScroll: true });
}

export function startTyping(text = "") {
  const finder = find("#finder:enabled");
  if (!finder) return;
  finder.value += text;
  finder.focus();
}

on("focusin", "#finder", offer);
on("input", "#finder", offer);
on("focusout", "#finder", () => expand(false));
on("mousedown", "#found", (_, event) => event.preventDefault()); // The box keeps the focus.
on("click", "#found li", choose);

on("keydown", "#finder", (_, event) => {
  const options = findAll("#found li");
  const place = options.findIndex((option) => option.ariaSelected === "true");
  const act = {
    ArrowDown: () => select(place + 1),
    ArrowUp: () => select(Math.max(place, 0) - 1),
    Enter: () => options[place] && hearsKeys() && choose(options[place]),
    Escape: leave,
  }[event.key];
  if (!act || event.isComposing) return;
  event.preventDefault();
  act();
});

on("refused", "#answer", () => {
  if (sent && !find("#finder").value) startTyping(sent);
});

document.addEventListener("shown", () => {
  const waiting = early;
  [sent, early] = ["", null];
  if (waiting && waiting.letter === find(".letter")?.id && find("#finder:enabled")) choose(waiting.option);
});
