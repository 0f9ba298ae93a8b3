// The browser's half of map_scene.py. The dots are painted on a canvas, which needs no WebGL and no library.
// Anchors, names and outlines lie over it, and are placed anew for each view.

const REACH = 9; // pixels from a dot or an anchor, within which it is hit
const CELL = 15; // an anchor's room
const CLOSE_UP = 2; // the zoom from which clusters get their titles
const WHEEL = 20; // the most that one turn of the wheel counts for, which zooms by a tenth
// Places to try, nearest first.
const AROUND = Array.from({ length: 160 }, (_, n) => [Math.cos(2.4 * n), Math.sin(2.4 * n)].map((v) => v * 6.5 * Math.sqrt(n)));

const element = (tag, className, textContent = "") => Object.assign(document.createElement(tag), { className, textContent });
const decode = (text, Type) => new Type(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
const bitmap = (text) => createImageBitmap(new Blob([decode(text, Uint8Array)]));
const pen = new OffscreenCanvas(1, 1).getContext("2d");

class Chart {
  constructor(root) {
    Object.assign(this, { root, pending: [], texts: new Map(), drawing: Promise.resolve(), marks: [] });
    root.innerHTML = `<canvas class="plot"></canvas><svg><path class="extent"/><path class="outline"/></svg><div class="marks"></div>
      <div class="tip" dir="auto" hidden></div><div class="tools"><button class="whole" hidden>Whole map</button><button class="save">Save picture</button></div>`;
    this.plot = this.part(".plot");
    this.plot.addEventListener("pointerdown", (event) => event.button || this.press(event));
    this.plot.addEventListener("wheel", (event) => this.zoom(event), { passive: false });
    this.plot.onpointermove = (event) => this.hover(event);
    this.plot.onpointerleave = () => this.tell(null);
    this.part(".whole").onclick = () => this.look(this.scene.whole);
    this.part(".save").onclick = () => this.save();
    this.part(".marks").onclick = ({ target }) => this.report(target.mark.gesture); // by keyboard
    new ResizeObserver(() => this.ready && root.offsetWidth && this.show()).observe(root);
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  // The view is the reader's, unless the server has been asked for another.
  receive(scene) {
    if (scene.turn !== this.scene?.turn) [this.view, this.pending] = [scene.view ?? scene.whole, []];
    this.pending = this.pending.filter((gesture) => gesture.id > scene.taken);
    const isNew = scene.picture !== this.scene?.picture || scene.turn !== this.scene?.turn;
    this.scene = scene;
    this.plot.classList.toggle("panning", scene.drag === "pan");
    if (isNew) this.draw();
    else if (this.ready) this.place();
  }

  draw() {
    const { scene } = this;
    this.drawing = this.drawing.then(async () => {
      this.images = await Promise.all(scene.images.map(async (one) => ({ ...one, bitmap: await bitmap(one.source) })));
      const points = ({ x, y }) => ({ x: decode(x, Float32Array), y: decode(y, Float32Array) });
      this.faint = points(scene.faint);
      this.dots = { ...points(scene.dots), ids: decode(scene.dots.ids, Int32Array), shades: decode(scene.dots.shade, Int16Array), colours: scene.colours };
      this.ready = true;
      this.show();
      Object.assign(this.root.dataset, { dots: this.dots.ids.length, picture: scene.picture });
    }).catch(console.error);
  }

  show() {
    const [width, height] = ([this.width, this.height] = [this.root.clientWidth, this.root.clientHeight]);
    const ink = Object.assign(this.plot, { width: width * devicePixelRatio, height: height * devicePixelRatio }).getContext("2d");
    ink.scale(devicePixelRatio, devicePixelRatio);
    this.paint(ink);
    this.place();
  }

  paint(ink) {
    const { dots, faint, width, height } = this;
    const scatter = ({ x, y }, size, globalAlpha, colourOf) => {
      let colour;
      ink.globalAlpha = globalAlpha;
      x.forEach((_, n) => {
        const [across, down] = this.pixel(x[n], y[n]);
        if (across < -size || across > width + size || down < -size || down > height + size) return;
        if (colourOf(n) !== colour) ink.fillStyle = colour = colourOf(n);
        ink.beginPath();
        ink.arc(across, down, size / 2, 0, 2 * Math.PI);
        ink.fill();
      });
    };
    ink.save();
    ink.rect(0, 0, width, height);
    ink.clip();
    for (const { bitmap, opacity, region: [left, bottom, right, top] } of this.images) {
      const [[x, y], [farX, farY]] = [this.pixel(left, top), this.pixel(right, bottom)];
      Object.assign(ink, { globalAlpha: opacity }).drawImage(bitmap, x, y, farX - x, farY - y);
    }
    scatter(faint, 3.5, 0.25, () => "#999");
    const size = dots.x.length < 200 ? 9 : dots.x.length < 2000 ? 6.5 : dots.x.length < 6000 ? 4.5 : 3.5;
    scatter(dots, size, 0.8, (n) => dots.colours[dots.shades[n]]);
    ink.restore();
  }

  zoom(event) {
    if (!this.ready) return;
    event.preventDefault();
    const [centre, factor] = [this.spot(this.pointer(event)), Math.exp(Math.max(-WHEEL, Math.min(event.deltaY, WHEEL)) / 200)];
    this.move(this.view.map((edge, n) => centre[n % 2] + (edge - centre[n % 2]) * factor));
  }

  // It is painted once a frame, and the server hears of it when it has come to rest.
  move(view) {
    this.view = view;
    this.tell(null);
    this.frame ??= requestAnimationFrame(() => (delete this.frame, this.show()));
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.report({}), 350);
  }

  look(view, gesture = {}) {
    this.view = view;
    if (this.ready) this.show();
    this.report(gesture);
  }

  // Gestures are sent until the server has taken them, since a later message replaces an earlier one.
  report(gesture) {
    const id = Math.max(Date.now(), this.scene.taken + 1, (this.pending.at(-1)?.id ?? 0) + 1);
    this.pending.push({ ...gesture, id, view: this.view === this.scene.whole ? null : this.view });
    this.send("gestures", [...this.pending]);
  }

  pixel(x, y) {
    const [left, bottom, right, top] = this.view;
    return [((x - left) / (right - left)) * this.width, ((top - y) / (top - bottom)) * this.height];
  }

  pointer({ clientX, clientY }) {
    const box = this.root.getBoundingClientRect();
    return [clientX - box.x, clientY - box.y];
  }

  spot([across, down]) {
    const [left, bottom, right, top] = this.view;
    return [left + (across / this.width) * (right - left), top - (down / this.height) * (top - bottom)];
  }

  place() {
    const { scene, root, view, dots, width, height } = this;
    const zoom = (scene.whole[2] - scene.whole[0]) / (view[2] - view[0]);
    const inView = ([x, y]) => x >= 0 && x <= width && y >= 0 && y <= height;
    const taken = new Uint8Array(width * height);
    const rows = function* ({ x, y, w, h }) {
      for (let row = Math.round(y - h / 2); row < y + h / 2; row++) yield [row * width + Math.round(x - w / 2), row * width + Math.round(x + w / 2)];
    };
    const take = (box) => rows(box).forEach(([from, to]) => from >= 0 && taken.fill(1, from, to));
    const isFree = (box) =>
      inView([box.x - box.w / 2, box.y - box.h / 2]) && inView([box.x + box.w / 2, box.y + box.h / 2]) &&
      rows(box).every(([from, to]) => !taken.subarray(from, to).includes(1));
    const settle = ([x, y], w, h, tries) => {
      const box = AROUND.slice(0, tries).values().map(([dx, dy]) => ({ x: x + dx, y: y + dy, w, h })).find(isFree);
      if (box) take(box);
      return box;
    };

    this.part(".whole").hidden = view.every((edge, n) => Math.abs(edge - scene.whole[n]) < 1e-6);
    const { offsetWidth: w, offsetHeight: h } = this.part(".tools");
    take({ x: width - w / 2, y: h / 2, w, h });

    const marks = [];
    for (const anchor of scene.anchors) {
      const at = this.pixel(anchor.x, anchor.y);
      const box = inView(at) && (settle(at, CELL, CELL, AROUND.length) ?? { x: at[0], y: at[1], w: CELL, h: CELL });
      if (box) marks.push({ ...anchor, ...box, kind: "anchor", words: "◆", gesture: { cluster: anchor.cluster } });
    }
    dots.ids.forEach((id, n) => {
      if (!scene.isLit && id !== scene.post) return;
      const [x, y] = this.pixel(dots.x[n], dots.y[n]);
      if (inView([x, y])) take({ x, y, w: 10, h: 10 });
      if (id === scene.post) marks.push({ x, y, kind: "picked", words: "◯", gesture: { post: id } });
    });
    const names = [
      ...scene.topics.map((one) => ({ ...one, at: this.pixel(one.x, one.y), size: 14, kind: "topic", gesture: { topic: one.topic } })),
      ...marks.filter((one) => one.kind === "anchor" && (one.isOwn || one.isOpen || (zoom >= CLOSE_UP && !one.isDim)))
        .map((one) => ({ ...one, at: [one.x, one.y], size: 12, kind: "title" })),
    ];
    for (const name of names.filter((one) => inView(one.at)).sort((a, b) => b.isOwn - a.isOwn || b.isOpen - a.isOpen)) {
      pen.font = `600 ${name.size}px ${getComputedStyle(root).fontFamily}`;
      const lines = name.title.split(/(?<=,) /).slice(0, 2).map((line) => line.replace(/,$/, ""));
      const widest = Math.max(...lines.map((line) => pen.measureText(line).width));
      // Names stand further apart than they must, so that the rest wait for a closer view.
      const box = settle(name.at, widest + 14, lines.length * name.size * 1.15 + 8, name.isOwn || name.isOpen || name.kind === "topic" ? AROUND.length : 70);
      if (box) marks.push({ ...name, ...box, words: lines.join("\n") });
    }
    this.marks = marks;
    this.part(".marks").replaceChildren(...marks.map((mark) => {
      const button = element("button", `${mark.kind}${mark.isDim ? " dim" : ""}${mark.isOpen ? " open" : ""}`, mark.words);
      Object.assign(button.style, { left: `${mark.x}px`, top: `${mark.y}px`, fontSize: mark.size && `${mark.size}px`, color: mark.kind === "anchor" ? mark.colour : "" });
      return Object.assign(button, { mark, dir: "auto", ariaLabel: mark.title });
    }));
    this.outline();
  }

  outline(drawn = []) {
    const path = (outlines) => outlines.map((points) => `M${points.map((point) => this.pixel(...point)).join("L")}Z`).join("");
    let outlines = this.scene.outlines;
    for (const { lasso, adds, cluster, topic, post, clears } of [...this.pending, ...drawn]) {
      if (lasso) outlines = [...(adds ? outlines : []), lasso];
      else if (cluster || topic || post || clears) outlines = [];
    }
    this.part(".outline").setAttribute("d", path(outlines));
    this.part(".extent").setAttribute("d", path(this.scene.extent));
  }

  // An anchor, a name or a dot, in that order.
  at([x, y]) {
    const mark = this.marks.find((one) => Math.abs(one.x - x) < one.w / 2 && Math.abs(one.y - y) < one.h / 2 - (one.kind === "anchor" ? 0 : 4));
    let [post, nearest] = [null, REACH];
    this.dots.ids.forEach((id, n) => {
      const [across, down] = this.pixel(this.dots.x[n], this.dots.y[n]);
      if (Math.hypot(across - x, down - y) < nearest) [post, nearest] = [id, Math.hypot(across - x, down - y)];
    });
    return mark ?? (post && { gesture: { post } });
  }

  press(down) {
    if (!this.ready) return;
    const [start, listening] = [this.pointer(down), new AbortController()];
    const gesture = { lasso: [this.spot(start)], adds: down.shiftKey };
    let [hasMoved, last] = [false, start];
    addEventListener("pointermove", (event) => {
      const now = this.pointer(event);
      if (Math.hypot(now[0] - last[0], now[1] - last[1]) < 4) return;
      const [from, to] = [this.spot(last), this.spot(now)];
      [hasMoved, last] = [true, now];
      if (this.scene.drag === "lasso") gesture.lasso.push(to), this.outline([gesture]);
      else this.move(this.view.map((edge, n) => edge + from[n % 2] - to[n % 2]));
    }, { signal: listening.signal });
    addEventListener("pointercancel", () => (listening.abort(), this.outline()), { signal: listening.signal });
    addEventListener("pointerup", (event) => {
      listening.abort();
      const { time, at } = this.clicked ?? {};
      const isDouble = !hasMoved && event.timeStamp - time < 400 && Math.hypot(at[0] - start[0], at[1] - start[1]) < 6;
      this.clicked = hasMoved ? null : { time: event.timeStamp, at: start };
      if (isDouble) this.look(this.scene.whole, { clears: true });
      else if (gesture.lasso.length > 2) this.report(gesture);
      else if (!hasMoved && this.at(start)) this.report(this.at(start).gesture);
      this.outline();
    }, { signal: listening.signal });
  }

  // A post's text is fetched when it is asked for, which keeps the scene small.
  async hover(event) {
    if (!this.ready || event.buttons) return this.tell(null);
    const at = this.pointer(event);
    const { title, gesture } = (this.tipped = this.at(at)) ?? {};
    this.plot.classList.toggle("pointing", !!gesture);
    if (!gesture?.post || !this.scene.texts) return this.tell(title, at);
    const address = `${this.scene.texts}?about=${gesture.post}`;
    if (!this.texts.has(address)) {
      await new Promise((go) => setTimeout(go, 40));
      if (this.tipped?.gesture !== gesture) return;
      const response = await fetch(address).catch(() => null);
      if (response?.ok) this.texts.set(address, await response.text());
    }
    if (this.tipped?.gesture === gesture) this.tell(this.texts.get(address), at);
  }

  tell(words, [x, y] = []) {
    const tip = Object.assign(this.part(".tip"), { hidden: !words, textContent: words });
    if (!words) return void (this.tipped = null);
    tip.style.left = `${Math.max(0, Math.min(x + 14, this.width - tip.offsetWidth))}px`;
    tip.style.top = `${y + 16 + tip.offsetHeight > this.height ? y - 10 - tip.offsetHeight : y + 16}px`;
  }

  // As it is on screen, at three times the size and with its legend.
  async save() {
    const { width, height, scene } = this;
    const { color, fontFamily } = getComputedStyle(this.root);
    const paper = getComputedStyle(this.part(".tip")).backgroundColor;
    pen.font = `13px ${fontFamily}`;
    let [x, y] = [10, height + 16];
    const keys = scene.legend.map(([words, colour]) => {
      const room = pen.measureText(words).width + 30;
      if (x + room > width) [x, y] = [10, y + 20];
      return { words, colour, x: (x += room) - room, y };
    });
    const canvas = new OffscreenCanvas(3 * width, 3 * (y + 16));
    const ink = Object.assign(canvas.getContext("2d"), { fillStyle: paper, strokeStyle: paper, lineWidth: 3, lineJoin: "round", textBaseline: "middle" });
    ink.fillRect(0, 0, canvas.width, canvas.height);
    ink.scale(3, 3);
    this.paint(ink);
    const write = (words, x, y, fillStyle, font, textAlign) => {
      Object.assign(ink, { fillStyle, font: `${font} ${fontFamily}`, textAlign });
      ink.strokeText(words, x, y);
      ink.fillText(words, x, y);
    };
    for (const { words, x, y, kind, colour, size = 15, isDim } of this.marks) {
      Object.assign(ink, { globalAlpha: isDim ? 0.35 : 1 }, kind === "anchor" ? { strokeStyle: color, lineWidth: 2 } : { strokeStyle: paper, lineWidth: 3 });
      words.split("\n").forEach((line, n, lines) => {
        write(line, x, y + (n - (lines.length - 1) / 2) * size * 1.15, kind === "anchor" ? colour : color, `600 ${size}px`, "center");
      });
    }
    Object.assign(ink, { globalAlpha: 1, strokeStyle: paper });
    for (const { words, colour, x, y } of keys) write("●", x, y, colour, "13px", "left"), write(words, x + 15, y, color, "13px", "left");
    Object.assign(ink, { strokeStyle: color, lineWidth: 1 });
    for (const path of this.root.querySelectorAll("svg > .outline, svg > .extent")) ink.stroke(new Path2D(path.getAttribute("d")));
    const href = URL.createObjectURL(await canvas.convertToBlob());
    Object.assign(document.createElement("a"), { href, download: scene.fileName }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".map") ?? parentElement.appendChild(element("div", "map fill"));
  root.chart ??= new Chart(root);
  root.chart.send = setStateValue;
  root.chart.receive(data);
}
