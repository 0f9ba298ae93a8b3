// The browser's half of deck.py. Items arrive as escaped HTML; every other string is set as text.

const STORED = "relook.decision.";
const RETRY_MS = 3000;
const RENEW_MS = 60_000;
const BREAK_MS = 5 * 60_000; // a pause this long counts as a break
const CONTROLS = "a, button, [type=checkbox], [type=radio]";
// Space does nothing on a link, or on an option that is chosen already.
const TAKES_SPACE = "button:not([role=radio][aria-checked=true]), [type=checkbox], [type=radio]:not(:checked)";
const FIELDS = `input:not(${CONTROLS}), textarea, select, [role=dialog], [contenteditable]`;
const DECKS = {}; // other than the reviewers', by the name that a view gives
const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

// Entries stay in localStorage until the server has them, so that they outlive the tab.
class Outbox {
  constructor({ datasets, signedIn }) {
    this.entries = Object.keys(localStorage)
      .filter((key) => key.startsWith(STORED))
      .map((key) => JSON.parse(localStorage[key]))
      .filter((entry) => datasets.includes(entry.dataset) && (!signedIn || entry.reviewer === signedIn))
      .sort((a, b) => a.order - b.order);
    this.sentAt = this.order = 0;
  }

  add(fields) {
    this.order = Math.max(Date.now(), this.order + 1);
    const entry = { ...fields, batch: newId(), order: this.order };
    this.entries.push(entry);
    localStorage[STORED + entry.batch] = JSON.stringify(entry);
    return entry;
  }

  acknowledge({ answers, saved }) {
    saved.forEach((batch) => localStorage.removeItem(STORED + batch));
    this.entries = this.entries.filter((entry) => !saved.includes(entry.batch));
    // After a failure to store, the next try waits its turn.
    if (answers === this.awaited && (saved.length || !this.entries.length)) this.awaited = null;
  }

  // One message is under way at a time, and holds everything that is still unsaved.
  flush(send, showing, renewMs) {
    const waited = Date.now() - this.sentAt;
    const due = this.entries.length || waited > renewMs;
    if (!due || (this.awaited && waited < RETRY_MS)) return;
    [this.awaited, this.sentAt] = [newId(), Date.now()];
    send("message", { id: this.awaited, entries: this.entries, showing });
  }
}

class Deck {
  constructor(root, outbox, flush) {
    Object.assign(this, { root, outbox, flush, hand: [], past: [], turn: Promise.resolve(), typing: null });
    root.innerHTML = `<div class="bar"><progress></progress><span class="progress"></span>
      <span class="unsaved" role="status"></span><button class="undo" data-key="u">
      <span></span><kbd>U</kbd></button></div><div class="stage"></div>`;
    root.onclick = (event) => this.click(event);
    // Clicking a blurred text, or starting to type about it, asks to see the item.
    root.addEventListener("focusin", ({ target }) => {
      if (target.matches(".blurred, input")) target.closest(".stage").classList.add("revealed");
    });
  }

  receive(view, reviewer) {
    if (view.context !== this.view?.context) {
      [this.current, this.drawn, this.past, this.typing] = [null, null, [], null];
      // The list that made the change would take the next key for a search.
      document.querySelector("[role=combobox][aria-expanded=false]:focus")?.blur();
    }
    if (this.current && view.evidence !== this.view.evidence) this.current.stale = true;
    Object.assign(this, { view, reviewer });
    const unsaved = new Set(this.outbox.entries.map((entry) => entry.key));
    this.hand = view.items.filter((item) => !unsaved.has(item.key));
    // The item on screen is never swapped, except for its own update after a decision, votes or a scan.
    const update = (this.current?.stale || view.onlyPost) && this.hand.find((item) => item.key === this.current?.key);
    // Redrawing takes the focus from a field, and the letters that follow would then be decisions.
    if (update && !this.root.querySelector("input:focus, .answer.changed")) {
      const note = this.root.querySelector("[name=note]")?.value ?? this.current.note;
      this.current = { ...update, note, shown: this.root.querySelector(".stage").matches(".revealed") };
    }
    this.draw();
  }

  draw() {
    const { view, root, outbox } = this;
    const part = (selector) => root.querySelector(selector);
    const undoing = outbox.entries.some((entry) => entry.action === "undo" && !entry.key);
    if (!undoing) this.current ??= this.hand[0];
    this.hand = this.hand.filter((item) => item.key !== this.current?.key);
    const html = this.resting ? REST : this.current?.html;
    if (html !== this.drawn || !html) {
      const stage = part(".stage");
      if (html) stage.innerHTML = html;
      else stage.replaceChildren(notice(outbox.entries.length ? "Saving…" : view.whenEmpty));
      if (this.current?.note && !this.resting) part("[name=note]").value = this.current.note;
      stage.classList.toggle("revealed", !view.blur || !!this.current?.shown);
      this.drawn = html;
    }
    const last = this.undoable();
    part(".undo").disabled = !last;
    part(".undo span").textContent = last ? `Undo: ${last.done}` : "Undo";
    part(".progress").textContent = view.progress + (view.blur ? " · V shows the text" : "");
    Object.assign(part("progress"), { value: view.shareDone ?? 0, hidden: view.shareDone === null });
    const late = outbox.entries.length && Date.now() - outbox.entries[0].order > RETRY_MS;
    part(".unsaved").textContent = late ? `${outbox.entries.length} waiting in this browser` : "";
    root.dataset.unsaved = outbox.entries.length;
  }

  undoable() {
    return this.past.at(-1) ?? (this.outbox.entries.length ? null : this.view.last);
  }

  click(event) {
    const button = event.target.closest("button");
    // The second click of a double click would fall on the next post.
    if (!button || event.detail > 1) return;
    if (button.matches(".take, [data-choice]")) return mark(button);
    if (button.matches(".undo")) this.undo();
    else if (button.matches(".rested")) this.rested();
    else this.decide({ ...button.dataset });
    this.draw();
    this.flush();
  }

  press(event) {
    const field = event.target.closest?.(FIELDS);
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (field) return this.root.contains(field) && this.typed(event.key, field);
    if (this.typing) return this.typeAhead(event);
    const onOtherControl = event.key === " " && event.target.matches?.(TAKES_SPACE);
    if (onOtherControl || document.querySelector("[role=dialog]")) return;
    const key = keyName(event);
    const control = () => this.root.querySelector(`[data-key~="${CSS.escape(key)}"]`);
    if (key === "v") return this.view.blur && this.root.querySelector(".stage").classList.toggle("revealed");
    if (!control() && !/^[\dkne]$/.test(key)) return;
    event.preventDefault();
    if (event.repeat) return;
    if (key === "n" || (key === "e" && control()?.matches("input"))) this.openField(control);
    else this.inTurn(() => control()?.click());
  }

  // Each press waits until the post that it is about has been painted.
  inTurn(act) {
    this.turn = this.turn.then(act).then(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
  }

  // The field may be on a card that has yet to come, and what is typed until then is text too.
  openField(field) {
    const keys = (this.typing = []);
    this.inTurn(async () => {
      while (!field() && this.outbox.entries.length && this.root.isConnected) await new Promise((go) => setTimeout(go, 30));
      const input = field();
      input?.focus();
      for (const key of input ? keys : []) {
        input.value = key === "Backspace" ? input.value.slice(0, -1) : input.value + (key.length < 3 ? key : "");
        this.typed(key, input);
      }
      // With no card to write on, the rest of the note goes nowhere, and not to the keys.
      if (this.typing === keys && input) this.typing = null;
    });
  }

  typeAhead(event) {
    if (event.key === "Tab" || /^F\d/.test(event.key)) return;
    event.preventDefault();
    this.typing.push(event.key);
    if (event.key === "Enter" || event.key === "Escape") this.typing = null;
  }

  typed(key, field) {
    if (key !== "Enter" && key !== "Escape") return;
    field.blur();
    if (key === "Enter" && field.name === "text" && field.value.trim()) {
      this.decide({ action: "rewrite", label: "", text: field.value, done: "rewritten" });
      this.draw();
      this.flush();
    }
  }

  decide({ action, label, text, done }) {
    const stage = this.root.querySelector(".stage");
    // A blurred post has not been seen, so the first press shows it.
    if (action !== "skip" && !stage.classList.contains("revealed")) return stage.classList.add("revealed");
    const { key, question, post_id, implication_id, seen } = this.current;
    const also = otherAnswers(stage, action);
    const note = stage.querySelector("[name=note]").value;
    const { batch } = this.add({ key, question, post_id, implication_id, seen, action, label, text, note, also });
    this.past.push({ batch, done, item: { ...this.current, note, stale: true } });
    // A decision settles its own concern, and the item stays while another is open.
    const settled = action === "accept" ? "leak" : implication_id ? "implication" : "label";
    const concerns = action === "skip" ? [] : this.current.concerns.filter((one) => one !== settled && one !== "pattern");
    const stays = concerns.length || this.view.onlyPost;
    this.current = stays ? { ...this.current, concerns, note: "", shown: true, stale: true } : null;
    this.drawn = null;
    this.resting = this.needsRest();
  }

  undo() {
    const { batch, item } = this.undoable();
    this.past.pop();
    this.add({ action: "undo", undoes: batch, key: item?.key, onlyPost: this.view.onlyPost });
    this.hand = item && this.current && !this.view.onlyPost ? [this.current, ...this.hand] : [];
    [this.current, this.drawn, this.resting] = [item, null, false];
  }

  add(fields) {
    const { dataset, queue } = this.view;
    return this.outbox.add({ ...fields, dataset, queue, reviewer: this.reviewer });
  }

  needsRest() {
    const now = Date.now();
    if (!(now - sessionStorage.lastDecision < BREAK_MS)) sessionStorage.reviewingSince = now;
    sessionStorage.lastDecision = now;
    const minutes = this.view.breakMinutes;
    return minutes > 0 && now - sessionStorage.reviewingSince >= minutes * 60_000;
  }

  rested() {
    [this.resting, sessionStorage.reviewingSince] = [false, Date.now()];
  }
}

// Answers to the other questions are only marked, until the card is decided.
function mark(button) {
  const choose = (answer, label) => {
    answer.dataset.now = label;
    answer.classList.add("changed");
    for (const one of answer.querySelectorAll("button")) one.ariaPressed = String(one.dataset.choice === label);
  };
  const { choice, off } = button.dataset;
  if (choice === undefined) {
    for (const answer of button.closest(".stage").querySelectorAll("[data-suggestion]")) choose(answer, answer.dataset.suggestion);
    return;
  }
  const answer = button.closest(".answer");
  const turnsOff = off !== undefined && button.ariaPressed === "true";
  choose(answer, turnsOff ? off : choice);
  if (turnsOff && !off) answer.classList.remove("changed");
}

// A flagged answer that was left as it is shares the card's fate, unless that is a skip or a doubt.
function otherAnswers(stage, action) {
  return [...stage.querySelectorAll(".answer")].flatMap((answer) => {
    const { question, was, now } = answer.dataset;
    if (action === "skip") return [];
    if (answer.matches(".changed")) return { question, action: now ? "relabel" : "clear", label: now };
    if (!answer.matches(".flagged")) return [];
    if (action === "send") return { question, action, label: "" };
    return was && ["keep", "relabel", "clear", "allow"].includes(action) ? { question, action: "keep", label: was } : [];
  });
}

const REST = `<div class="notice"><h4>Time for a break?</h4><p>You have been reviewing for a while.
  Your place is kept.</p><button class="rested" data-key="enter"><span>Go on</span><kbd>Enter</kbd>
  </button></div>`;

function notice(words) {
  return Object.assign(document.createElement("div"), { className: "notice", textContent: words });
}

// By position where the layout is not Latin, so that the keys work on an Arabic keyboard too.
function keyName({ key, code }) {
  const position = /^(?:Key|Digit)(.)$/.exec(code)?.[1];
  return (key === " " ? "space" : /^[a-z0-9]+$/i.test(key) ? key : (position ?? key)).toLowerCase();
}

// A control that was clicked, not tabbed to, would otherwise keep the space bar for itself.
function releaseFocus() {
  const control = document.activeElement;
  const busy = document.querySelector("[role=dialog], [role=listbox]");
  if (control.matches(CONTROLS) && !busy) control.blur();
}

function start(parentElement, data) {
  const root = parentElement.appendChild(document.createElement("div"));
  const outbox = new Outbox(data);
  const renewMs = () => (deck && !document.hidden ? (deck.view.renewMs ?? RENEW_MS) : Infinity);
  const flush = () => outbox.flush(live.send, deck?.current?.post_id, renewMs());
  const Kind = DECKS[data.view?.deck] ?? Deck;
  const deck = data.view && new Kind(Object.assign(root, { className: "deck fill" }), outbox, flush);
  const press = (event) => deck?.press(event);
  const timer = setInterval(() => (deck?.draw(), flush()), 1000);
  const listening = new AbortController();
  const stop = () => (clearInterval(timer), listening.abort(), root.remove());
  const live = { root, outbox, deck, flush, stop };
  outbox.sentAt = Date.now();
  addEventListener("keydown", press, { signal: listening.signal });
  if (deck) {
    addEventListener("pointerup", () => setTimeout(releaseFocus, 50), { signal: listening.signal, capture: true });
    addEventListener("keyup", ({ key }) => key === "Escape" && setTimeout(releaseFocus, 300), { signal: listening.signal });
    if (!document.activeElement.matches(":focus-visible")) releaseFocus();
  }
  return live;
}

export default function ({ parentElement, data, setStateValue }) {
  if (!parentElement.live?.root.isConnected) {
    parentElement.live?.stop();
    parentElement.live = start(parentElement, data);
  }
  const { live } = parentElement;
  live.send = setStateValue;
  live.outbox.acknowledge(data);
  live.deck?.receive(data.view, data.reviewer);
  live.flush();
  document.cookie = `${data.cookie}=${encodeURIComponent(data.reviewer)}; max-age=31536000; path=/; samesite=lax`;
  return live.stop;
}
