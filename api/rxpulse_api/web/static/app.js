// Conveniences. Every page works without them.

// Drug names, as they are typed.
let typed = "";
document.addEventListener("input", async ({ target }) => {
  if (target.list?.id !== "names") return;
  const asked = (typed = target.value.trim());
  const response = await fetch(`/suggestions?${new URLSearchParams({ q: asked })}`);
  if (!response.ok || response.redirected) return;
  const found = await response.json();
  if (asked !== typed) return;
  target.list.replaceChildren(...found.map(({ name, drug }) => new Option(name === drug ? "" : drug, name)));
});

// Parts marked data-live follow the server.
async function refresh() {
  const live = [...document.querySelectorAll("[data-live]")];
  if (!live.length) return;
  try {
    if (!document.hidden) {
      const response = await fetch(location.href);
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      for (const part of live) {
        const fresh = page.getElementById(part.id);
        // Replacing what holds the focus would throw a keyboard user back to the top.
        const inUse = part.contains(document.activeElement) && fresh?.hasAttribute("data-live");
        if (fresh && !inUse && fresh.outerHTML !== part.outerHTML) part.replaceWith(fresh);
      }
    }
  } catch {
    // The server is restarting; the next round tries again.
  }
  setTimeout(refresh, 1500);
}
setTimeout(refresh, 700);

// Another sheet has other columns.
document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-previews]")) target.form.requestSubmit();
});

// Files dropped anywhere on their zone go straight to the preview.
for (const zone of document.querySelectorAll(".drop")) {
  for (const name of ["dragover", "dragleave", "drop"]) {
    zone.addEventListener(name, (event) => {
      event.preventDefault();
      zone.classList.toggle("over", name === "dragover");
      if (name !== "drop" || !event.dataTransfer.files.length) return;
      zone.querySelector("input").files = event.dataTransfer.files;
      zone.closest("form").requestSubmit();
    });
  }
}
