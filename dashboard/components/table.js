// The browser's half of table.py. Rows are known by their ids, never by their places.

export default function ({ parentElement, data, setStateValue, setTriggerValue }) {
  const fresh = Object.assign(document.createElement("div"), { className: "rows fill", ticked: new Set(data.ticked) });
  const root = parentElement.querySelector(".rows") ?? parentElement.appendChild(fresh);
  const boxes = () => [...root.querySelectorAll("tbody [type=checkbox]")];
  const mark = () => {
    for (const box of boxes()) box.checked = root.ticked.has(Number(box.value));
    const all = root.querySelector("thead [type=checkbox]");
    if (all) all.checked = boxes().every((box) => box.checked);
  };
  if (root.html !== data.html) root.innerHTML = root.html = data.html;
  if (root.part !== data.part) {
    [root.part, root.scrollTop] = [data.part, 0];
    root.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }
  const send = () => setStateValue("ticked", { ids: [...root.ticked], at: Date.now() });
  mark();
  // A server that has restarted knows only the ticks that fitted into the address.
  if (root.ticked.size && !data.ticked.length) send();

  root.onchange = ({ target }) => {
    for (const box of target.closest("thead") ? boxes() : [target]) {
      root.ticked[target.checked ? "add" : "delete"](Number(box.value));
    }
    mark();
    send();
  };
  root.onclick = ({ target }) => {
    const { order, open } = target.closest("[data-order], [data-open]")?.dataset ?? {};
    if (order) setTriggerValue("order", order);
    if (open) setTriggerValue("open", open);
  };
}
