// One picture with its boxes. All stages of a viewer share a camera, so they zoom and pan together.

const MOST_ZOOM = 64;
const LEAST_FRAMING_ZOOM = 1.3;
const MOST_FRAMING_ZOOM = 3;
const MOST_TAGS = 8;
const TAG = { height: 14, letter: 6.7, margin: 3 };

function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function shape(name, attributes = {}, ...children) {
  return withAttributes(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
}

function withAttributes(node, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function pairs(numbers) {
  return Array.from({ length: numbers.length / 2 }, (_, index) => numbers.slice(2 * index, 2 * index + 2));
}

// `x` and `y` are the point in the middle of the stage, and `room` is the stage's size, in fractions of the whole picture.
class Camera {
  constructor(onMove) {
    Object.assign(this, { onMove, zoom: 1, x: 0.5, y: 0.5, room: [1, 1] });
  }

  moveTo(zoom, x = 0.5, y = 0.5) {
    const inside = (fraction, room) => {
      const half = Math.min(room / zoom, 1) / 2;
      return Math.min(Math.max(fraction, half), 1 - half);
    };
    Object.assign(this, { zoom, x: inside(x, this.room[0]), y: inside(y, this.room[1]) });
    this.onMove();
  }

  // With a margin round the boxes; the whole picture if there are none.
  frame(boxes, size) {
    if (!boxes.length) return this.moveTo(1);
    const [across, down] = [0, 1].map((axis) => {
      const low = boxes.reduce((least, box) => Math.min(least, box[axis]), Infinity) / size[axis];
      const high = boxes.reduce((most, box) => Math.max(most, box[axis] + box[axis + 2]), -Infinity) / size[axis];
      return { middle: (low + high) / 2, zoom: (0.8 * this.room[axis]) / Math.abs(high - low) };
    });
    const zoom = Math.min(across.zoom, down.zoom, MOST_FRAMING_ZOOM);
    this.moveTo(zoom < LEAST_FRAMING_ZOOM ? 1 : zoom, across.middle, down.middle);
  }

  // The given point stays where it is.
  zoomBy(factor, x = this.x, y = this.y) {
    const zoom = Math.min(Math.max(this.zoom * factor, 1), MOST_ZOOM);
    this.moveTo(zoom, x + ((this.x - x) * this.zoom) / zoom, y + ((this.y - y) * this.zoom) / zoom);
  }
}

class Stage {
  constructor(camera) {
    this.camera = camera;
    this.blank = shape("rect", { class: "blank" });
    this.photo = shape("image", { preserveAspectRatio: "none" });
    this.layer = shape("g");
    this.svg = shape("svg", { class: "stage", tabindex: 0, role: "img" }, this.blank, this.photo, this.layer);
    this.run = element("strong");
    this.counts = element("span", { className: "counts faint" });
    this.whole = element("button", { className: "whole", title: "0", onclick: () => camera.moveTo(1) }, "zoom out");
    this.pointer = element("span", { className: "pointer faint" });
    const caption = element("figcaption", {}, this.run, this.counts, this.pointer);
    this.figure = element("figure", {}, caption, this.svg, this.whole);
    this.listen();
    new ResizeObserver(() => this.draw()).observe(this.svg);
  }

  listen() {
    const { svg, camera } = this;
    const zoomAtPointer = (event) => {
      // A reader who scrolls down the page must not be caught by a picture on the way.
      if (document.activeElement !== svg && !event.ctrlKey) return;
      event.preventDefault();
      camera.zoomBy(event.deltaY < 0 ? 1.25 : 0.8, ...this.fractionsAt(event));
    };
    svg.addEventListener("wheel", zoomAtPointer, { passive: false });
    svg.addEventListener("dblclick", () => camera.moveTo(1));
    svg.addEventListener("pointerdown", (event) => {
      this.grasped = this.fractionsAt(event);
      svg.setPointerCapture(event.pointerId);
    });
    svg.addEventListener("pointermove", (event) => {
      const [x, y] = this.fractionsAt(event);
      this.pointer.textContent = `x ${Math.round(x * this.size[0])}, y ${Math.round(y * this.size[1])}`;
      if (!svg.hasPointerCapture(event.pointerId)) return;
      camera.moveTo(camera.zoom, camera.x + this.grasped[0] - x, camera.y + this.grasped[1] - y);
    });
    svg.addEventListener("pointerleave", () => this.pointer.replaceChildren());
  }

  show({ run, counts, size, photo, marks }) {
    Object.assign(this, { size, marks });
    this.run.textContent = this.svg.ariaLabel = run;
    this.counts.textContent = counts;
    this.svg.style.setProperty("--shape", size[0] / size[1]);
    this.photo.style.display = photo ? "" : "none";
    if (photo && photo !== this.photo.getAttribute("href")) this.photo.setAttribute("href", photo);
    this.draw();
  }

  // Where the whole picture lies on the stage.
  placement() {
    const { clientWidth, clientHeight } = this.svg;
    const scale = this.camera.zoom * Math.min(clientWidth / this.size[0], clientHeight / this.size[1]);
    const [width, height] = this.size.map((side) => side * scale);
    return { x: clientWidth / 2 - this.camera.x * width, y: clientHeight / 2 - this.camera.y * height, width, height };
  }

  fractionsAt(event) {
    const { x, y, width, height } = this.placement();
    const { left, top } = this.svg.getBoundingClientRect();
    return [(event.clientX - left - x) / width, (event.clientY - top - y) / height];
  }

  draw() {
    if (!this.marks || !this.svg.isConnected) return;
    const place = this.placement();
    const { clientWidth, clientHeight } = this.svg;
    this.camera.room = [clientWidth / place.width, clientHeight / place.height].map((share) => share * this.camera.zoom);
    this.whole.hidden = this.camera.zoom === 1;
    for (const node of [this.blank, this.photo]) withAttributes(node, place);
    const scale = place.width / this.size[0];
    const project = ([x, y]) => [place.x + x * scale, place.y + y * scale];
    const marks = [...this.marks].sort((one, other) => one.urgency - other.urgency);
    const drawn = marks.map((mark) => drawMark(mark, project));
    this.layer.replaceChildren(...drawn, ...drawTags(marks.reverse(), project, this.svg));
  }
}

function drawMark(mark, project) {
  const trace = (numbers) => `M${pairs(numbers).map(project).join("L")}`;
  const [x, y, width, height] = mark.box ?? [];
  const rings = mark.outline?.length ? mark.outline : [[x, y, x + width, y, x + width, y + height, x, y + height]];
  const d = mark.lines ? mark.lines.map(trace).join("") : rings.map((ring) => `${trace(ring)}Z`).join("");
  const style = ["mark", mark.kind.style, mark.changed && "changed", mark.muted && "muted"].filter(Boolean).join(" ");
  return shape(
    "g",
    { class: style, "data-kind": mark.kind.key },
    shape("title", {}, mark.title),
    shape("path", { class: "rim", d }),
    shape("path", { class: "line", d }),
    ...pairs(mark.pose).map(project).map(([cx, cy]) => shape("circle", { cx, cy, r: 2.5 })),
  );
}

// The most urgent come first. One that would cover another, or a small missed object, waits for the reader to zoom in.
// False alarms come in swarms, so one speaks for all of its kind.
function drawTags(marks, project, { clientWidth, clientHeight }) {
  const corners = ({ box }) => [...project(box), ...project([box[0] + box[2], box[1] + box[3]])];
  const isSmall = ([, top, , bottom]) => bottom - top < 6 * TAG.height;
  const taken = marks.filter((mark) => mark.urgency > URGENCY.alarm).map(corners).filter(isSmall);
  const placed = [];
  for (const mark of marks.filter((mark) => mark.urgency && !mark.muted)) {
    if (placed.length === MOST_TAGS) break;
    const { words, kind } = mark;
    if (mark.urgency === URGENCY.alarm && placed.some((tag) => tag.kind.key === kind.key)) continue;
    const [left, top, right, bottom] = corners(mark);
    if (right < 0 || bottom < 0 || left > clientWidth || top > clientHeight) continue;
    const width = words.length * TAG.letter + 2 * TAG.margin;
    const x = Math.max(Math.min(left, clientWidth - width), 0);
    const covers = (y, other) => x < other[2] && other[0] < x + width && y < other[3] && other[1] < y + TAG.height;
    const places = [Math.max(top - TAG.height - 2, 0), Math.min(bottom + 2, clientHeight - TAG.height)];
    const y = places.find((y) => !taken.some((other) => covers(y, other)));
    if (y === undefined) continue;
    placed.push({ x, y, width, words, kind });
    taken.push([x, y, x + width, y + TAG.height]);
  }
  return placed.map(({ x, y, width, words, kind }) =>
    shape(
      "g",
      { class: `tag ${kind.style}` },
      shape("rect", { x, y, width, height: TAG.height }),
      shape("text", { x: x + TAG.margin, y: y + TAG.height - 3.5 }, words),
    ),
  );
}
