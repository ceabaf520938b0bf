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

// Back brings a page's old figures, so its filters must be the old ones too.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) for (const form of document.forms) if (form.method === "get") form.reset();
});

// The browser then says this beside the field, and sends nothing.
document.addEventListener("input", ({ target }) => {
  const { since, until } = target.form?.elements ?? {};
  const reversed = since?.value && until?.value && until.value < since.value;
  until?.setCustomValidity(reversed ? "To must not be earlier than From." : "");
});
document.addEventListener("reset", ({ target }) => target.elements.until?.setCustomValidity(""));

// A trend is one Tab stop, and the arrow keys move between its periods.
for (const chart of document.querySelectorAll(".trend")) {
  const periods = [...chart.querySelectorAll("a")];
  const stopAt = (chosen) => periods.forEach((one) => one.setAttribute("tabindex", one === chosen ? 0 : -1));
  stopAt(periods.at(-1));
  chart.setAttribute("aria-label", `${chart.getAttribute("aria-label")}. Arrow keys move between periods.`);
  chart.addEventListener("keydown", (event) => {
    const at = periods.indexOf(event.target);
    const next = periods[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: periods.length - 1 }[event.key]];
    if (!next || event.altKey || event.metaKey) return;
    event.preventDefault();
    stopAt(next);
    next.focus();
  });
}

// Another sheet has other columns.
document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-previews]")) target.form.requestSubmit();
});

// Files dropped anywhere on their zone go straight to the preview.
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    const zone = event.target.closest?.(".drop");
    if (!zone) return;
    event.preventDefault();
    zone.classList.toggle("over", name === "dragover");
    if (name !== "drop" || !event.dataTransfer.files.length) return;
    zone.querySelector("input").files = event.dataTransfer.files;
    zone.closest("form").requestSubmit();
  });
}
