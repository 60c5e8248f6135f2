// The keys and the previews of the Review view.

import { find, findAll, on } from "./dom.js";
import { startTyping } from "./finder.js";
import { hearsKeys } from "./gestures.js";
import { isBusy, occupy } from "./page.js";

const TYPING_MS = 400; // Keys that follow each other sooner are one word.
const previews = new Map(); // Only those of this message and the next.

async function fetchPreview(source) {
  const response = await fetch(source).catch(() => null);
  return { ok: response?.ok, text: (await response?.text()) ?? "The text cannot be shown." };
}

function fillPreviews() {
  const boxes = [document, find(".next")?.content].map((root) => root?.querySelector(".preview")).filter(Boolean);
  const sources = boxes.map((box) => box.dataset.source);
  for (const source of previews.keys()) if (!sources.includes(source)) previews.delete(source);
  for (const box of boxes.filter((each) => each.matches(".soft"))) {
    const { source } = box.dataset;
    if (!previews.has(source)) previews.set(source, fetchPreview(source));
    previews.get(source).then(({ ok, text }) => {
      if (!ok) previews.delete(source); // The next refresh tries again.
      box.textContent = text;
      box.classList.toggle("soft", !ok);
    });
  }
}

let shownLetter;
document.addEventListener("shown", () => {
  fillPreviews();
  const letter = find(".letter")?.id;
  if (letter && shownLetter && letter !== shownLetter) scrollTo(0, 0);
  shownLetter = letter;
  if (letter) dock.observe(find(".answers"));
});

// On a phone the answers are docked at the foot, and notices stand on top of them.
const dock = new ResizeObserver(([{ target }]) =>
  document.documentElement.style.setProperty("--answers", `${target.offsetHeight}px`));

// However slow the mail server is, the next message is there at once. Its guesses follow with the answer.
function showNext() {
  const [letter, similar, next] = [find(".letter"), find(".similar"), find(".next")?.content.querySelector(".letter")];
  const covered = similar?.querySelector(`input[value="${find("#answer").elements.next.value}"]:checked`);
  if (!next || covered || next.id === letter.id) return () => {};
  letter.replaceWith(next.cloneNode(true));
  similar?.toggleAttribute("hidden", true);
  return () => {
    find(".letter").replaceWith(letter);
    similar?.toggleAttribute("hidden", false);
  };
}
on("sending", "#answer", showNext);

on("ticked", "#answer", (_, { detail: ticked }) => {
  find("#question").textContent = ticked ? `Where do these ${ticked + 1} belong?` : "Where does it belong?";
});

// A digit is an answer, unless it turns out to begin a folder's name such as "2026 Taxes".
let digit = null;

function awaitMore(control, key) {
  digit = { control, key, release: occupy(), showAgain: showNext(), timer: setTimeout(settleDigit, TYPING_MS) };
}

function settleDigit({ answer } = { answer: true }) {
  if (!digit) return;
  const { control, release, showAgain, timer } = digit;
  digit = null;
  clearTimeout(timer);
  release();
  if (answer) control.click();
  else showAgain();
}
addEventListener("pointerdown", () => settleDigit(), { capture: true });
document.addEventListener("visibilitychange", () => settleDigit());

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input[type=text]") || event.altKey || !event.key || !find("#review-head")) return;
  const chord = event.ctrlKey || event.metaKey;
  const key = chord ? event.key === "z" && "Backspace" : event.key;
  if (digit && (event.repeat || key === "Backspace")) {
    event.preventDefault();
    return event.repeat || settleDigit({ answer: false });
  }
  if (digit && /^[\d .\-_]$/.test(key)) {
    const first = digit.key;
    settleDigit({ answer: false });
    return startTyping(first);
  }
  if (key?.length === 1) settleDigit();
  const control = findAll("[data-keys]").find((each) => each.dataset.keys.split(" ").includes(key));
  if (control) {
    event.preventDefault();
    // A key that is held down must not run through mail that nobody has seen.
    if (isBusy() || !hearsKeys() || control.matches(":disabled") || (event.repeat && !control.href)) return;
    if (control.matches(".choice")) awaitMore(control, key);
    else control.click();
  } else if (/^[\p{L}\d/]$/u.test(key)) {
    if (key === "/") event.preventDefault();
    startTyping();
  }
});
