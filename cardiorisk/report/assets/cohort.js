// Prevalence: how many patients and notes have each finding.

function prevalence(patients, filter) {
  const counts = new Map(data.choices.map((choice) => [choice, { choice, patients: 0, notes: 0 }]));
  const countsOf = data.labels.map((label) =>
    data.choices
      .filter((choice) => choice.labels.includes(label))
      .map((choice) => counts.get(choice)),
  );
  for (const notes of patients.values()) {
    for (const note of notes) {
      for (const tag of note.tags) {
        if (!filter.shows(tag)) continue;
        for (const count of countsOf[tag.label.number]) {
          count.notes += count.lastNote !== note;
          count.patients += count.lastPatient !== notes;
          count.lastNote = note;
          count.lastPatient = notes;
        }
      }
    }
  }
  return [...counts.values()];
}

function factorCard([whole, ...values], total) {
  const { factor } = whole.choice;
  const link = ({ key }, name) =>
    el(
      "a",
      {
        href: address("patients"),
        onclick: () => {
          byId("factor").value = key;
        },
      },
      name,
    );
  const present = values.filter((count) => count.patients);
  if (factor.tag === "MEDICATION") present.sort((a, b) => b.patients - a.patients);
  const rows = present.map(({ choice, patients, notes }) =>
    el(
      "tr",
      { "data-choice": choice.key },
      el("th", { scope: "row" }, link(choice, choice.label.name)),
      el("td", {}, el("span.bar", { "--share": patients / total })),
      [percent(patients, total), number(patients), number(notes)].map((figure) =>
        el("td", {}, figure),
      ),
    ),
  );
  const share = `${percent(whole.patients, total)} of patients`;
  const section = card(
    link(whole.choice, factor.name),
    factor.tag === "SMOKER" ? `Status stated for ${share}` : share,
    rows.length
      ? table("prevalence", ["Evidence", "", "Share", "Patients", "Notes"], rows)
      : empty("None found."),
  );
  return el(`div.factor.${factor.tag}`, hue(factor), section);
}

function cohortView(_, filter) {
  const notes = filter.searched;
  if (!notes.length) return empty("No notes match.");
  const patients = patientsOf(notes);
  const dates = notes
    .map((note) => note.date)
    .filter(Boolean)
    .sort();
  const factors = [...groupBy(prevalence(patients, filter), (count) => count.choice.factor)].filter(
    ([factor]) => !filter.choice || filter.choice.factor === factor,
  );
  return [
    tiles({
      Patients: number(patients.size),
      Notes: number(notes.length),
      "Notes with a finding": number(notes.filter((note) => note.tags.some(filter.shows)).length),
      Dates: dates.length ? `${dates[0]} to ${dates.at(-1)}` : "None",
    }),
    el(
      "p.caption",
      {},
      filter.isActive && el("b", {}, "Filtered. "),
      "A patient counts when any of their notes has the finding, at any time, so one patient can be in several rows.",
    ),
    el(
      "div.factors",
      {},
      factors.map(([, counts]) => factorCard(counts, patients.size)),
    ),
  ];
}
