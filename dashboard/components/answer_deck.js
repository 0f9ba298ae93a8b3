// An annotator's deck. It follows deck.js, whose outbox, keys, blurring and breaks it keeps.

DECKS.answers = class extends Deck {
  receive(view, reviewer) {
    // A post that they have begun on, or gone back to, can still be answered.
    if (view.hasEnded && !this.current?.chosen && !this.root.querySelector(PRESSED)) this.current = null;
    super.receive(view, reviewer);
  }

  draw() {
    super.draw();
    if (!this.questions().length || this.root.querySelector(".question.active")) return;
    for (const question of this.questions()) {
      const chosen = this.current.chosen?.[question.dataset.id] ?? [];
      for (const one of options(question)) one.ariaPressed = chosen.includes(one.dataset.label);
    }
    const field = this.root.querySelector("[name=implication]");
    if (field) field.value = this.current.implication ?? "";
    this.activate(0);
  }

  questions() {
    return [...this.root.querySelectorAll(".question")];
  }

  // The digits belong to one question at a time, and the arrows lead to its neighbours.
  activate(place) {
    this.questions().forEach((question, own, every) => {
      question.classList.toggle("active", own === place);
      // Both keys always belong to a title, so that one pressed ahead of its turn is not dropped.
      const arrows = { arrowup: Math.max(place - 1, 0), arrowdown: Math.min(place + 1, every.length - 1) };
      const keys = every.length > 1 ? Object.keys(arrows).filter((key) => arrows[key] === own) : [];
      question.querySelector(".title").dataset.key = keys.join(" ");
      for (const one of options(question)) one.dataset.key = own === place ? one.dataset.digit : "";
      if (own === place && every.length > 1) question.scrollIntoView({ block: "nearest" });
    });
  }

  openField(field) {
    if (field()) super.openField(field);
  }

  decide({ action, label, question: id }) {
    const stage = this.root.querySelector(".stage");
    if (action === "skip") return this.save({}, "", "skipped");
    if (!stage.classList.contains("revealed")) return stage.classList.add("revealed");
    const every = this.questions();
    const place = every.findIndex((one) => one.dataset.id === id);
    if (action === "turn") return this.activate(place);
    if (action === "choose") {
      const several = "several" in every[place].dataset;
      choose(every[place], label, several, !stage.querySelector("[data-action=save]"));
      this.activate(Math.min(place + !several, every.length - 1));
      if (stage.querySelector("[data-action=save]")) return;
    }
    const lacking = every.findIndex((one) => "required" in one.dataset && !one.querySelector(PRESSED));
    if (lacking >= 0) return every[lacking].classList.add("lacking"), this.activate(lacking);
    const pressed = (question) => [...question.querySelectorAll(PRESSED)];
    const chosen = Object.fromEntries(every.map((one) => [one.dataset.id, pressed(one).map((b) => b.dataset.label)]));
    const words = pressed(every[0]).map((one) => one.querySelector("span").textContent);
    this.save(chosen, stage.querySelector("[name=implication]")?.value ?? "", `“${words.join(", ")}”`);
  }

  save(chosen, implication, done) {
    const { key, post_id } = this.current;
    const { batch } = this.add({ key, post_id, action: "answer", chosen, implication });
    this.past.push({ batch, done, item: { ...this.current, chosen, implication, shown: done !== "skipped" } });
    [this.current, this.drawn, this.resting] = [null, null, this.needsRest()];
  }
};

const PRESSED = ".question [aria-pressed=true]";
const options = (question) => question.querySelectorAll("[data-label]");

// A second press takes a choice back, unless it saves the post. "None of these" stands alone.
function choose(question, label, several, saves) {
  const every = [...options(question)];
  const own = every.find((one) => one.dataset.label === label);
  const turnsOn = saves || own.ariaPressed !== "true";
  for (const one of every) if (!several || "alone" in own.dataset || "alone" in one.dataset) one.ariaPressed = false;
  own.ariaPressed = turnsOn;
  question.classList.remove("lacking");
}
