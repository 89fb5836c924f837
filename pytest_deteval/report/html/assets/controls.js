// The parts of a viewer that are made from its data: the menus, the list, the legend and the strip of frames.

const LISTED = 300;

function fillFilters(gallery, classMenu, causeMenu) {
  const faults = gallery.entries.flatMap((entry) => entry.faults);
  for (const [side, menu, names] of [[0, classMenu, gallery.classes], [1, causeMenu, gallery.causes]]) {
    const present = [...new Set(faults.map((fault) => fault[side]))].filter((index) => index in names);
    present.sort((one, other) => names[one].localeCompare(names[other]));
    for (const index of present) menu.add(new Option(names[index], index));
  }
}

// A whole data set is too long to list, so this lists the page of it that holds the current entry.
function fillList(list, entries, current, onChoice) {
  const first = Math.max(Math.floor(entries.indexOf(current) / LISTED), 0) * LISTED;
  const shown = entries.slice(first, first + LISTED + 1);
  const buttons = shown.map((entry) =>
    element("button", { onclick: () => onChoice(entry) }, entry.name, element("small", {}, entry.summary)),
  );
  const scrolled = list.scrollTop;
  list.replaceChildren(...buttons.map((button) => element("li", {}, button)));
  list.scrollTop = scrolled;
  if (!shown.length) list.append(element("li", { className: "faint" }, "Nothing here fits."));
  const chosen = buttons[shown.indexOf(current)];
  if (!chosen) return;
  chosen.ariaCurrent = "true";
  const [own, room] = [chosen, list].map((node) => node.getBoundingClientRect());
  list.scrollTop += Math.min(own.top - room.top, 0) + Math.max(own.bottom - room.bottom, 0);
}

function fillLegend(legend, gallery, guides, onSwitch) {
  const groups = {
    "Ground truth": [NO_FAULT, ...gallery.miss_causes, EXCUSED].map((cause) => trueKind(gallery, cause)),
    Detections: [NO_FAULT, ...gallery.alarm_causes, EXCUSED].map((cause) => detectionKind(gallery, cause)),
    Scene: guides.map(guideKind),
  };
  if (gallery.has_tracks) groups.Detections.push(SWITCH);
  const swatch = (style) =>
    shape("svg", {}, shape("g", { class: `mark ${style}` }, shape("path", { class: "line", d: "M3 3H23V13H3Z" })));
  const entry = ({ key, name, style }) => {
    const onchange = (event) => onSwitch(key, event.target.checked);
    return element("label", {}, element("input", { type: "checkbox", checked: true, name: key, onchange }), swatch(style), name);
  };
  for (const [heading, kinds] of Object.entries(groups)) {
    if (kinds.length) legend.append(element("div", {}, element("strong", {}, heading), ...kinds.map(entry)));
  }
  if (gallery.compared) legend.append(element("div", {}, swatch("changed tone-1"), "filled: lost since the baseline"));
}

function fillStrip(strip, entry, position, onChoice) {
  const worst = Math.max(...entry.harm, 1);
  const buttons = entry.harm.map((harm, index) => {
    const button = element("button", { title: `frame ${entry.first_frame + index}`, onclick: () => onChoice(index) });
    button.style.setProperty("--harm", `${(100 * harm) / worst}%`);
    if (index === position) button.ariaCurrent = "true";
    return button;
  });
  strip.replaceChildren(...buttons);
}
