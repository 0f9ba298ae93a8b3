// What every page needs from the browser: single clicks, downloads, and a history of pages.

// Buttons that a hurried hand presses twice on purpose.
const STEPPERS = "[data-testid=stNumberInput], [data-testid=stPagination]";
const REPEAT_MS = 700;
let last = null; // click, unless something has been typed since

function dropRepeats(event) {
  const button = event.target.closest?.("button");
  if (!button || button.closest(STEPPERS)) return;
  const again = last?.button === button && event.timeStamp - last.at < REPEAT_MS;
  if (event.detail > 1 || (again && button.closest("[class*=st-key-action-]"))) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else last = { button, at: event.timeStamp };
}

async function download({ target }) {
  const button = target.closest?.("button.download");
  if (!button || button.ariaBusy) return;
  document.querySelector(".refusal")?.remove();
  button.ariaBusy = "true";
  try {
    const answer = await fetch(button.dataset.from);
    if (!answer.ok) return refuse(button, await answer.text());
    const href = URL.createObjectURL(await answer.blob());
    Object.assign(document.createElement("a"), { href, download: button.dataset.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch {
    refuse(button, "Relook cannot be reached. Try again when it is back.");
  } finally {
    button.ariaBusy = null;
  }
}

// Outside the page, so that it is seen even by somebody who has gone on to another.
function refuse(button, reason) {
  const textContent = `${button.dataset.name} was not saved. ${reason}`;
  const note = Object.assign(document.createElement("div"), { className: "refusal", role: "alert", textContent });
  const close = { textContent: "Close", onclick: () => note.remove() };
  note.append(Object.assign(document.createElement("button"), close));
  document.querySelector("[data-testid=stApp]").append(note);
}

// So that a page opened in a new tab shows this tab's dataset.
function nameDataset({ target }) {
  const link = target.closest?.("[data-testid=stSidebarNavLink]");
  const dataset = new URLSearchParams(location.search).get("dataset");
  if (link && dataset) link.search = new URLSearchParams({ dataset });
}

// A choice changes the page's entry in the history, and only another page adds one.
function keepOneEntryForEachPage() {
  const push = history.pushState.bind(history);
  let clickedAt = location.href;
  addEventListener("click", () => (clickedAt = location.href), true);
  history.pushState = (state, title, url) => {
    if (new URL(url, location).pathname === location.pathname) return history.replaceState(state, title, url);
    // The next page's choices can arrive before its path does.
    history.replaceState(state, title, clickedAt);
    push(state, title, url);
  };
}

export default function () {
  if (window.relookListens) return;
  window.relookListens = true;
  addEventListener("click", dropRepeats, true);
  addEventListener("input", () => (last = null), true);
  addEventListener("click", download);
  for (const name of ["pointerover", "focusin"]) addEventListener(name, nameDataset);
  keepOneEntryForEachPage();
}
