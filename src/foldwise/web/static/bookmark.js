// The cookie goes only to the page's secret path. So that the bare address and a used link lead there too,
// the path is kept in local storage, which other ports of the same host cannot read.

const KEY = "foldwise.path";

if (document.querySelector("main[data-edition]")) {
  localStorage.setItem(KEY, new URL(".", location).pathname);
} else {
  const path = localStorage.getItem(KEY);
  if (path && !location.pathname.startsWith(path)) {
    const signedIn = (await fetch(`${path}review`, { method: "HEAD" })).status !== 403;
    if (signedIn) location.replace(`${path}review`);
  }
}
