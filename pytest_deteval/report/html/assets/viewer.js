// Holds what the reader has chosen, and shows it.

class Viewer {
  constructor(root) {
    this.root = root;
    this.gallery = JSON.parse(root.querySelector("script").textContent);
    this.gallery.entries.forEach((entry, rank) => (entry.rank = rank));
    this.camera = new Camera(() => this.stages.forEach((stage) => stage.draw()));
    this.stages = [new Stage(this.camera), new Stage(this.camera)];
    this.switchedOff = new Set();
    this.confidence = null;
    this.listed = this.gallery.entries;
    fillFilters(this.gallery, this.control("class"), this.control("cause"));
    this.setUpSlider();
    this.listen();
    this.open(this.listed[0]);
  }

  part(name) {
    return this.root.querySelector(`.${name}`);
  }

  control(name) {
    return this.root.querySelector(`[name="${name}"]`);
  }

  setUpSlider() {
    const [min, max] = this.gallery.score_range ?? [0, 1];
    const floors = this.gallery.confident.flat().map((floor) => floor ?? min);
    const slider = Object.assign(this.control("confidence"), { min, max, step: (max - min) / 100 });
    const readout = this.root.querySelector("output");
    slider.value = Math.min(...floors);
    readout.value = new Set(floors).size > 1 ? "as counted" : floors[0];
    slider.oninput = () => {
      readout.value = this.confidence = slider.valueAsNumber;
      this.show();
    };
  }

  listen() {
    this.control("previous").onclick = () => this.step(-1);
    this.control("next").onclick = () => this.step(1);
    this.control("back").onclick = () => this.stepFrame(-1);
    this.control("forward").onclick = () => this.stepFrame(1);
    this.control("model").onchange = () => this.show();
    this.control("class").onchange = this.control("cause").onchange = this.control("go-to").oninput = () => this.filter();
    this.control("go-to").onkeydown = (event) => {
      if (event.key === "Enter") this.root.focus({ preventScroll: true });
    };
  }

  actionFor(key) {
    return {
      ArrowLeft: () => this.step(-1),
      ArrowRight: () => this.step(1),
      ",": () => this.stepFrame(-1),
      ".": () => this.stepFrame(1),
      m: () => this.nextModel(),
      g: () => this.goTo(),
      "+": () => this.camera.zoomBy(1.5),
      "=": () => this.camera.zoomBy(1.5),
      "-": () => this.camera.zoomBy(1 / 1.5),
      0: () => this.camera.moveTo(1),
    }[key.length > 1 ? key : key.toLowerCase()];
  }

  // Whether a class and a cause pass the two menus.
  fits([label, cause]) {
    const passes = (menu, value) => ["", String(value)].includes(this.control(menu).value);
    return passes("class", label) && passes("cause", cause);
  }

  filter() {
    const text = this.control("go-to").value.trim().toLowerCase();
    const unfiltered = this.fits([]);
    this.listed = this.gallery.entries.filter(
      (entry) => entry.name.toLowerCase().includes(text) && (unfiltered || entry.faults.some((fault) => this.fits(fault))),
    );
    this.open(this.listed.find((entry) => entry.name.toLowerCase() === text) ?? this.listed[0] ?? this.entry);
  }

  step(by) {
    if (this.listed.length) this.open(this.listed.at((this.listed.indexOf(this.entry) + by) % this.listed.length));
  }

  // Past the end of a clip this goes on in the sequence, if the page has the next frame.
  stepFrame(by) {
    if (this.entry.first_frame === null) return;
    const frame = this.entry.first_frame + this.position + by;
    const holder = this.gallery.entries.find(
      (entry) => entry.unit === this.entry.unit && frame - entry.first_frame in entry.harm,
    );
    if (holder) this.open(holder, { position: frame - holder.first_frame, reframe: false });
  }

  goTo() {
    this.control("go-to").focus();
    this.control("go-to").select();
  }

  nextModel() {
    const menu = this.control("model");
    menu.selectedIndex = (menu.selectedIndex + 1) % menu.length;
    this.show();
  }

  async open(entry, { position = entry.opening, reframe = true } = {}) {
    Object.assign(this, { entry, position });
    try {
      entry.clip ??= await (await fetch(`clip/${entry.rank}`)).json();
    } catch {
      this.part("name").textContent = "The server does not answer. Is `deteval view` still running?";
    }
    if (entry !== this.entry) return;
    this.show();
    fillList(this.part("entries"), this.listed, entry, (chosen) => this.open(chosen));
    if (reframe && entry.clip) this.frameErrors();
  }

  // Small objects are lost most often, and are specks in a whole picture.
  frameErrors() {
    const { marks, size } = this.scene(this.entry.clip.frames[this.position], this.gallery.runs.length - 1);
    const errors = marks.filter((mark) => mark.urgency && !mark.muted);
    const lost = errors.filter((mark) => mark.changed);
    this.camera.frame((lost.length ? lost : errors).map((mark) => mark.box), size);
  }

  show() {
    const { gallery, entry, position } = this;
    if (!entry.clip) return;
    const frame = entry.clip.frames[position];
    if (!this.part("legend").children.length) {
      fillLegend(this.part("legend"), gallery, Object.keys(frame.lines), (key, on) => {
        this.switchedOff[on ? "delete" : "add"](key);
        this.show();
      });
    }
    this.part("name").textContent = entry.name + (frame.number === null ? "" : `: frame ${frame.number}`);
    this.part("summary").textContent = entry.summary;
    fillStrip(this.part("strip"), entry, position, (chosen) => this.open(entry, { position: chosen, reframe: false }));

    const model = this.control("model").value;
    const runs = model === "both" ? [0, gallery.runs.length - 1] : [Number(model)];
    if (this.part("stages").children.length !== runs.length) {
      this.part("stages").replaceChildren(...runs.map((_, index) => this.stages[index].figure));
    }
    runs.forEach((run, index) => this.stages[index].show(this.scene(frame, run)));
  }

  scene(frame, run) {
    const { gallery, entry, position, confidence } = this;
    const [objects, detections] = [trueMarks, detectionMarks].map((marks) => marks(gallery, frame, run, confidence));
    const [label, cause] = ["class", "cause"].map((menu) => this.control(menu).value);
    const boxes = [...objects, ...detections].map((mark) => {
      const otherCause = cause !== "" && String(mark.kind.cause) !== cause;
      const muted = (label !== "" && String(mark.label) !== label) || otherCause;
      return { ...mark, muted, urgency: mark.urgency || (cause !== "" && !otherCause ? URGENCY.miss : URGENCY.none) };
    });
    const key = `${entry.rank}/${position}`;
    const photo = frame.has_photo && ("served" in this.root.dataset ? `photo/${key}` : gallery.photos[key]);
    return {
      run: gallery.runs[run],
      counts: tally(objects, detections) + (frame.has_photo && !photo ? "; photograph not in this file" : ""),
      size: entry.clip.size,
      photo,
      marks: [...guideMarks(frame), ...boxes].filter((mark) => !this.switchedOff.has(mark.kind.key)),
    };
  }
}

const viewers = [...document.querySelectorAll(".viewer")].map((root) => new Viewer(root));

// Keys go to the viewer that is nearest to the middle of the window.
document.addEventListener("keydown", (event) => {
  const takesKeys = event.target.matches(event.key.startsWith("Arrow") ? "[type=search], [type=range]" : "[type=search]");
  if (takesKeys || event.ctrlKey || event.metaKey || event.altKey) return;
  const distance = ({ root }) => {
    const { top, bottom } = root.getBoundingClientRect();
    return Math.abs(top + bottom - innerHeight);
  };
  const action = [...viewers].sort((one, other) => distance(one) - distance(other))[0]?.actionFor(event.key);
  if (!action) return;
  event.preventDefault();
  action();
});
