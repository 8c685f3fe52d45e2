// Patients with their timelines, and notes, each chosen from a list at the side.

const TIMELINE_NOTES = 6;

function factorDots(notes, filter) {
  // Never having smoked is a finding, but no risk.
  const risks = notes
    .flatMap((note) => note.tags)
    .filter((tag) => isFinding(tag) && filter.shows(tag) && tag.label.values[0] !== "never");
  const factors = data.factors.filter((factor) => risks.some((tag) => tag.label.factor === factor));
  return el(
    "span.dots",
    { role: "img", "aria-label": factors.map(({ name }) => name).join(", ") },
    data.factors.map((factor) =>
      factors.includes(factor) ? el("i.on", { ...hue(factor), title: factor.name }) : el("i"),
    ),
  );
}

// `groups` are lists of notes. Only the chosen one is a tab stop; the arrow keys reach the rest.
function sideList(view, noun, groups, at, filter, linesOf) {
  const addressOf = (position) =>
    groups[position] && address(view, { note: groups[position][0].number });
  const [shown, pager] = paged(groups, at, addressOf);
  const onkeydown = (event) => {
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: groups.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    if (groups[to]) location.replace(addressOf(to));
  };
  return el(
    "nav.card.side",
    { "aria-label": `${noun}s` },
    el("div.title", {}, el("h2", {}, plural(groups.length, noun))),
    el(
      "div.items",
      { onkeydown },
      shown.map((notes) => {
        const [name, more] = linesOf(notes);
        const isChosen = notes === groups[at];
        return el(
          "a",
          {
            href: address(view, { note: notes[0].number }),
            "data-key": "item",
            "aria-current": isChosen && "true",
            tabindex: isChosen ? 0 : -1,
          },
          el("b", {}, name),
          el("small", {}, more),
          factorDots(notes, filter),
        );
      }),
    ),
    pager,
  );
}

function timelineCell(label, note, detail, filter) {
  const tags = note.tags.filter((tag) => tag.label === label && filter.shows(tag));
  if (!tags.length) return el("td");
  const spans = detail.spans.filter(
    (span) => span.kind === "found" && span.label === label && filter.keeps(span),
  );
  const values = [...new Set(spans.map((span) => span.value || wordsOf(span, detail.text)))].join(
    ", ",
  );
  const place = { note: note.number, ...(spans.length && { span: spans[0].number }) };
  return el(
    "td",
    {},
    el(
      "a",
      { href: address("patients", place), tabindex: -1, title: values },
      timeMarks(tags.map((tag) => tag.time)) || el("span.times", {}, el("i.on", {}, "✓")),
      el("span.words", {}, values),
    ),
  );
}

async function timeline(chosen, filter) {
  const all = data.patients.get(patientKey(chosen));
  const addressOf = (note) => address("patients", { note: note.number });
  const [notes, pager] = paged(
    all,
    all.indexOf(chosen),
    (to) => addressOf(all[to]),
    TIMELINE_NOTES,
  );
  const details = await Promise.all(notes.map(detailOf));
  const labels = new Set(
    notes.flatMap((note) => note.tags.filter(filter.shows).map((tag) => tag.label)),
  );
  const headings = notes.map((note) =>
    el(
      "a",
      {
        href: addressOf(note),
        "aria-current": note === chosen && "true",
        "data-key": `date-${note.number}`,
      },
      dateOf(note),
      el("small", {}, note.id),
    ),
  );
  const rows = [...labels].sort(inOrder).map((label) =>
    el(
      "tr",
      hue(label.factor),
      el("th", { scope: "row" }, labelName(label)),
      notes.map((note, column) => {
        const cell = timelineCell(label, note, details[column], filter);
        cell.classList.toggle("chosen", note === chosen);
        return cell;
      }),
    ),
  );
  return card(
    chosen.patient ? `Patient ${chosen.patient}` : "No patient id",
    [
      plural(all.length, "note"),
      el("span.legend", {}, timeMarks([0, 1, 2]), " before, during, after the visit"),
    ],
    el("div.scroll", {}, table("timeline", ["Finding", ...headings], rows)),
    pager,
  );
}

async function patientsView(place, filter) {
  const matching = [...patientsOf(filter.matching()).values()];
  if (!matching.length) return empty("No patients match.");
  const asked = data.notes[place.note];
  const at = matching.findIndex(([note]) => asked && patientKey(note) === patientKey(asked));
  const note = asked ?? matching[0][0];
  const lines = ([first]) => {
    const all = data.patients.get(patientKey(first));
    const years = new Set(
      [all[0], all.findLast(({ date }) => date)].map((n) => n?.date.slice(0, 4)),
    );
    return [
      first.patient || first.id,
      [plural(all.length, "note"), [...years].filter(Boolean).join("–")]
        .filter(Boolean)
        .join(" · "),
    ];
  };
  return el(
    "div.browse",
    {},
    sideList("patients", "patient", matching, Math.max(0, at), filter, lines),
    el("div.stack", {}, await timeline(note, filter), await notePanel(note, filter)),
  );
}

async function notesView(place, filter) {
  const asked = data.notes[place.note];
  const notes = filter.matching();
  // A link from a rejected candidate or a miss may lead to a note with no matching finding.
  if (asked && !notes.includes(asked)) notes.unshift(asked);
  if (!notes.length) return empty("No notes match.");
  const note = asked ?? notes[0];
  const lines = ([each]) => [each.id, [dateOf(each), each.patient].filter(Boolean).join(" · ")];
  return el(
    "div.browse",
    {},
    sideList(
      "notes",
      "note",
      notes.map((each) => [each]),
      notes.indexOf(note),
      filter,
      lines,
    ),
    el("div.stack", {}, await notePanel(note, filter)),
  );
}
