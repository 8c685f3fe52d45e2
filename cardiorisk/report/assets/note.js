// One note: its highlighted text beside its findings, rejected candidates and errors.

function describe(span) {
  const verdict = { found: "", rejected: `rejected: ${span.reason}`, missed: "missed" }[span.kind];
  const times = span.times.map((time) => data.times[time]).join(", ");
  return [
    span.label.factor.name,
    span.label.name,
    span.value,
    times,
    span.confidence?.toFixed(2),
    verdict,
  ]
    .filter(Boolean)
    .join(" · ");
}

function selectSpan(number) {
  for (const old of document.querySelectorAll(".selected")) old.classList.remove("selected");
  for (const side of ["mark", "button"]) {
    const parts = document.querySelectorAll(`${side}[data-spans~="${number}"]`);
    for (const part of parts) part.classList.add("selected");
    parts[0]?.scrollIntoView({ block: "nearest" });
  }
}

function noteText(note, { pieces, spans }, filter) {
  const listed = new Set(note.tags.filter(filter.shows).map((tag) => tag.label));
  const isShown = (span) => filter.keeps(span) && (span.kind !== "found" || listed.has(span.label));
  return el(
    "div.text",
    { tabindex: 0, role: "region", "aria-label": "Note text" },
    pieces.map(([words, numbers]) => {
      const over = numbers.map((number) => spans[number]).filter(isShown);
      if (!over.length) return words;
      const top = over.findLast((span) => span.kind === "found") ?? over.at(-1);
      const mark = markOf(top, words, {
        title: over.map(describe).join("\n"),
        "data-spans": over.map((span) => span.number).join(" "),
        onclick: () => selectSpan(top.number),
      });
      const under = over.find((span) => span.kind !== "rejected" && span.label !== top.label);
      if (under) mark.style.setProperty("--under", under.label.factor.hue);
      return mark;
    }),
  );
}

function spanRow(span, text) {
  const words = wordsOf(span, text);
  const value = span.value.toLowerCase() !== words.toLowerCase() && span.value;
  return el(
    "button.span",
    { "data-spans": span.number, onclick: () => selectSpan(span.number) },
    el(
      "span.words",
      {},
      el("q", {}, words),
      value && el("span.value", {}, value),
      span.reason && el("span.reason", {}, span.reason),
    ),
    span.kind !== "rejected" && timeMarks(span.times),
    confidenceOf(span),
  );
}

// Tags or spans under their labels, each with the spans of one kind that support it.
function labelList(title, items, kind, { text, spans }, filter) {
  const groups = [...groupBy(items, (item) => item.label)].sort(([a], [b]) => inOrder(a, b));
  return (
    groups.length > 0 &&
    el(
      "section",
      { "aria-label": title },
      el("h3", {}, title),
      groups.map(([label, held]) => {
        const own = spans.filter(
          (span) => span.kind === kind && span.label === label && filter.keeps(span),
        );
        const needsTimes = kind !== "rejected" && (!own.length || held.every(isError));
        return el(
          "div.finding",
          hue(label.factor),
          el(
            "div.head",
            {},
            labelName(label),
            needsTimes && timeMarks(held.map((tag) => tag.time)),
          ),
          own.map((span) => spanRow(span, text)),
        );
      }),
    )
  );
}

async function notePanel(note, filter) {
  const detail = await detailOf(note);
  const list = (title, items, kind) =>
    labelList(title, items.filter(filter.keeps), kind, detail, filter);
  const judged = (verdict) => note.tags.filter((tag) => tag.verdict === verdict);
  const patient = note.patient && [
    " · ",
    el("a", { href: address("patients", { note: note.number }) }, `Patient ${note.patient}`),
  ];
  const kinds = ["found", "rejected", ...(isScored(note) ? ["missed"] : [])];
  const legend = el(
    "span.legend",
    {},
    kinds.map((kind) => el(`i.${kind}`, {}, kind)),
  );
  return card(
    `Note ${note.id}`,
    [dateOf(note), patient, data.hasGold && !isScored(note) && " · No gold", legend],
    el(
      "div.note",
      {},
      noteText(note, detail, filter),
      el(
        "div.findings",
        {},
        list("False positives", judged(FALSE_POSITIVE), "found"),
        list("Misses", judged(MISS), "missed"),
        list(
          "Findings",
          note.tags.filter((tag) => filter.shows(tag) && !isError(tag)),
          "found",
        ) ||
          (!note.tags.some(filter.shows) &&
            empty(filter.isActive ? "No findings match." : "No findings.")),
        list("Rejected candidates", note.rejected, "rejected"),
      ),
    ),
  );
}
