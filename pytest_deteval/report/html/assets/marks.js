// Decides what each box is called, and whether it shows, at the reader's confidence. `model.py` has the layout.

const NO_FAULT = 0;
const EXCUSED = 255;
// Which boxes are drawn on top, and get the tags.
const URGENCY = { none: 0, alarm: 1, miss: 2, lost: 3, switch: 4 };
const GUIDE_TONES = [5, 3];

function unpack([box, label, cause, score = null, track = null, change = 0, fates = [], outline = [], pose = []]) {
  return { box, label, cause, score, track, change, fates, outline, pose };
}

// The kinds of box, which are also the legend's entries.
function trueKind(gallery, cause) {
  if (cause === EXCUSED) return { key: "true-ignored", name: "ignored", style: "tone-ignored" };
  if (cause === NO_FAULT) return { key: "true-found", name: "found", style: "tone-0" };
  return { key: `true-${cause}`, name: gallery.causes[cause], style: `error tone-${cause}`, cause };
}

function detectionKind(gallery, cause) {
  const kind = trueKind(gallery, cause);
  const name = cause === NO_FAULT ? "matched" : kind.name;
  return { ...kind, key: kind.key.replace("true", "detection"), name, style: `detection ${kind.style}` };
}

const SWITCH = { key: "detection-switch", name: "switches here", style: "detection switch tone-switch" };

function guideKind(name, index) {
  return { key: `guide-${index}`, name, style: `guide tone-${GUIDE_TONES[index % GUIDE_TONES.length]}` };
}

// `confidence` is null until the slider is moved. Until then all is as the gate counted it.
function trueMarks(gallery, frame, run, confidence) {
  const objects = frame.objects.map(unpack).map((mark) => {
    const [counted, score] = mark.fates[run];
    let cause = counted;
    if (mark.cause === EXCUSED) cause = EXCUSED;
    else if (confidence !== null) cause = score !== null && score >= confidence ? NO_FAULT : counted || mark.cause;
    const kind = trueKind(gallery, cause);
    const lost = mark.change < 0;
    const fate = score === null ? kind.name : `${kind.name}, ${score.toFixed(2)}`;
    const words = [subject(gallery, mark), fate].filter(Boolean).join(": ");
    const history = lost ? " (lost)" : mark.change > 0 ? " (gained)" : "";
    const urgency = URGENCY[lost ? "lost" : kind.cause && !gallery.compared ? "miss" : "none"];
    return { ...mark, kind, changed: lost, urgency, words, title: words + history };
  });
  const kind = trueKind(gallery, EXCUSED);
  return [...frame.ignored.map(unpack).map((mark) => ({ ...mark, kind, urgency: URGENCY.none, title: kind.name })), ...objects];
}

function detectionMarks(gallery, frame, run, confidence) {
  const floors = gallery.confident[run];
  const floor = (mark) => confidence ?? floors[floors.length > 1 ? mark.label : 0] ?? -Infinity;
  return frame.detections[run]
    .map(unpack)
    .filter((mark) => mark.score === null || mark.score >= floor(mark))
    .map((mark) => {
      const kind = mark.change ? SWITCH : detectionKind(gallery, mark.cause);
      const who = [subject(gallery, mark), mark.score?.toFixed(2)].filter(Boolean).join(" ");
      const words = mark.change ? `switch to ${who}` : `${kind.cause ? "false" : "detection"}${who && ` ${who}`}: ${kind.name}`;
      const urgency = URGENCY[mark.change ? "switch" : kind.cause ? "alarm" : "none"];
      return { ...mark, kind, urgency, words, title: words };
    });
}

function subject(gallery, { label, track, cause }) {
  const named = gallery.classes.length > 1 && cause !== EXCUSED;
  return [named && gallery.classes[label], track !== null && `#${track}`].filter(Boolean).join(" ");
}

function guideMarks(frame) {
  return Object.entries(frame.lines).map(([name, lines], index) => ({
    kind: guideKind(name, index), lines, pose: [], urgency: URGENCY.none, title: name,
  }));
}

function tally(objects, detections) {
  const count = (marks, test) => marks.filter(({ kind }) => test(kind)).length;
  const found = count(objects, (kind) => kind.key === "true-found");
  const wrong = count(objects, (kind) => kind.cause);
  return `${found} of ${found + wrong} found, ${count(detections, (kind) => kind.cause)} false`;
}
