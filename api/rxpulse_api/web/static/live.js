// Parts marked data-live follow the server, and the page says so when they cannot.

const PAUSE = 1500;
const PATIENCE = 15_000;
const CONTROLS = "a, button, input, select, textarea, summary, [tabindex]";
const liveParts = () => [...document.querySelectorAll("[data-live]")];
const served = new Map(liveParts().map((part) => [part.id, part.outerHTML]));

// A part that is replaced between a press and its release would swallow the click.
let pressed = false;
for (const name of ["pointerdown", "pointerup", "pointercancel", "contextmenu"]) {
  document.addEventListener(name, () => (pressed = name === "pointerdown"));
}

// By what a control does, never by its place: another row may have moved there.
const identity = (control) =>
  [control.tagName, control.name, control.getAttribute("href") ?? control.ariaLabel ?? control.textContent].join();

function replace(part, fresh) {
  const focused = part.contains(document.activeElement) && document.activeElement;
  served.set(part.id, fresh.outerHTML);
  part.replaceWith(fresh);
  if (!focused) return;
  const twin = [...fresh.querySelectorAll(CONTROLS)].find((one) => identity(one) === identity(focused));
  if (twin && focused.matches("input:not([type=file])")) twin.value = focused.value;
  if (!twin) fresh.tabIndex = -1;
  (twin ?? fresh).focus({ preventScroll: true });
}

function report(trouble, signIn) {
  const place = document.getElementById("connection");
  document.body.classList.toggle("stale", Boolean(trouble));
  if (place.firstChild?.firstChild.data === trouble) return;
  if (!trouble) return place.replaceChildren();
  const line = Object.assign(document.createElement("p"), { className: "trouble", textContent: trouble });
  if (signIn) line.append(" ", Object.assign(document.createElement("a"), { href: signIn, text: "Sign in" }));
  place.replaceChildren(line);
}

async function refresh() {
  const response = await fetch(document.body.dataset.address, { signal: AbortSignal.timeout(PATIENCE) });
  if (response.redirected) return report("You are signed out, so this page is out of date.", response.url);
  if (!response.ok) return report("The server answers with an error, so this page is out of date. Still trying.");
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  report();
  if (pressed) return;
  for (const part of liveParts()) {
    const fresh = page.getElementById(part.id);
    if (fresh && fresh.outerHTML !== served.get(part.id)) replace(part, fresh);
  }
}

async function follow() {
  if (!liveParts().length) return;
  if (!document.hidden) {
    await refresh().catch(() => report("The server does not answer, so this page is out of date. Still trying."));
  }
  setTimeout(follow, PAUSE);
}
setTimeout(follow, PAUSE / 2);
