// Sends forms and follows marked links without reloading, and keeps the view in step with the account.

import { find, findAll, morph, on, tell } from "./dom.js";

const POLL_MS = 1000;
const WORKING_POLL_MS = 400;

let underWay = 0; // Things that the person asked for.
let started = 0; // Counts them, so that a refresh can tell that it has been overtaken.
let latest = Promise.resolve();
let lastSent = "";
let unshown = null; // A notice that came with a refresh which was overtaken.

export const isBusy = () => underWay > 0;

// Until the function that this gives is called, forms are not sent and the view is not refreshed.
export function occupy() {
  underWay++, started++;
  find("main").ariaBusy = "true";
  return () => {
    find("main").ariaBusy = --underWay ? "true" : null;
  };
}

async function load(url, options) {
  const response = await fetch(url, options);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!page.querySelector("main")) throw new Error(response.statusText);
  return { page, url: response.url };
}

const spoken = () => findAll("#notice p, #settled p, .letter h2").map((each) => each.textContent).join(" ");

function draw({ page, url }) {
  if (!page.querySelector("[data-edition]")) return location.reload(); // The account is gone, or the link is old.
  if (unshown && !page.querySelector("#notice")) page.querySelector("#notices").append(unshown);
  unshown = null;
  morph(document.body, page.body);
  document.title = page.title;
  history.replaceState(null, "", url);
  if (find("#announcer").textContent !== spoken()) find("#announcer").textContent = spoken();
}

function complain(text) {
  const notice = Object.assign(document.createElement("div"), { id: "notice", className: "bad" });
  notice.innerHTML = `<p></p><button id="dismiss" type="button" class="quiet" aria-label="Dismiss">×</button>`;
  notice.firstChild.textContent = text;
  find("#notice")?.remove();
  find("#notices").append(notice);
  find("main").dataset.edition = ""; // What is shown may be a guess at the outcome.
}

function show(url, form, options) {
  const release = occupy();
  latest = latest.then(async () => {
    const loaded = await load(url, options).catch(() => null);
    const refusal = loaded?.page.querySelector("main:not([data-edition]) p");
    const failed = !loaded || refusal || loaded.page.querySelector("#notice.bad");
    // What was typed or ticked is kept for another try. A control that saves at once must not look saved.
    if (form && !("draft" in form.dataset) && (!failed || "saves" in form.dataset)) form.reset();
    if (!loaded) document.documentElement.classList.add("lost");
    if (loaded && !refusal) draw(loaded);
    else if (form || refusal) complain(refusal?.textContent ?? "No answer came, so that may not have been done.");
    release();
    if (form && failed) tell(form, "refused");
    tell(document, "shown");
  });
}

on("submit", "form[method=post]", (form, event) => {
  event.preventDefault();
  const button = event.submitter;
  const body = new URLSearchParams(new FormData(form, button));
  const url = button?.getAttribute("formaction") ?? form.getAttribute("action");
  // While a change is under way, what is on screen is about to be replaced. Only a new setting waits its turn.
  if (isBusy() && (!form.matches("[data-saves], [data-draft]") || lastSent === `${url} ${body}`)) return;
  lastSent = `${url} ${body}`;
  // Kept alive only as the page closes: a request that outlives its page takes the notice with it.
  show(url, form, { method: "POST", body, keepalive: document.hidden });
  tell(form, "sending");
});

on("click", "a[data-in-place]", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (!isBusy()) show(link.href);
});

on("click", "#dismiss", () => find("#notice").remove());

async function refresh() {
  const { edition, editions } = find("main").dataset;
  const before = started;
  if ((await (await fetch(editions)).text()) === edition || started !== before) return;
  const loaded = await load(find("[data-address]")?.dataset.address ?? location.href);
  if (started !== before) return (unshown = loaded.page.querySelector("#notice"));
  unshown ??= find("#notice")?.cloneNode(true);
  tell(document, "refreshing");
  draw({ ...loaded, url: location.href });
  tell(document, "shown");
  tell(document, "refreshed");
}

export async function follow() {
  for (;;) {
    const pause = find("[data-working], [data-pending]") ? WORKING_POLL_MS : POLL_MS;
    await new Promise((wake) => setTimeout(wake, pause));
    if (document.hidden || isBusy()) continue;
    const lost = await refresh().then(() => false, () => true);
    document.documentElement.classList.toggle("lost", lost);
  }
}
