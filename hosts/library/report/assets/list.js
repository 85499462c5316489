// Makes the list of report.html searchable and sortable. A row is a list of cells, and a cell a list
// of lines.
if (page.data.list) {
  const { rows, step } = page.data.list;
  const frame = document.getElementById("list");
  const table = frame.querySelector("table");
  const heads = [...table.tHead.rows[0].cells];
  const [rank, chance] = [1, 2];
  const view = { column: rank, isReversed: false, length: step };

  // Outside the table, whose head is hidden on a phone.
  const controls = Object.assign(document.createElement("div"), { className: "controls" });
  frame.prepend(controls);
  const labeled = (textContent, tag, properties) =>
    page.add(page.add(controls, "label", { textContent }), tag, properties);
  const search = labeled("Search ", "input", { type: "search", placeholder: "id or reason" });
  const order = labeled("Sort by ", "select");
  heads.forEach(({ textContent }, value) => page.add(order, "option", { textContent, value }));
  const reverse = page.add(controls, "button", { type: "button", textContent: "Reverse" });
  const status = page.add(frame, "p", { className: "note", role: "status" });
  const more = page.add(frame, "button", { type: "button", className: "more", textContent: "Show more" });

  const collator = new Intl.Collator("en", { numeric: true });
  const entries = rows.map((cells, place) => ({ cells, place, text: cells.flat().join("\n").toLowerCase() }));
  // Rank and chance both follow the order of the list, without their rounding. Blanks come last.
  function compare(a, b) {
    if (view.column === rank || view.column === chance) return a.place - b.place;
    const [first, second] = [a, b].map(({ cells }) => cells[view.column].join(" "));
    return !first - !second || collator.compare(first, second);
  }

  function show() {
    const wanted = search.value.trim().toLowerCase();
    const found = entries.filter(({ text }) => text.includes(wanted)).sort(compare);
    if (view.isReversed) found.reverse();
    const body = table.tBodies[0];
    body.replaceChildren();
    for (const { cells } of found.slice(0, view.length)) {
      const row = body.insertRow();
      cells.forEach((lines, j) => {
        const cell = j === 0 ? page.add(row, "th", { scope: "row" }) : page.add(row, "td");
        for (const textContent of lines) page.add(cell, "bdi", { textContent });
      });
    }
    const spelled = ({ length }) => length.toLocaleString("en-US");
    status.textContent = wanted
      ? `Showing ${spelled(body.rows)} of the ${spelled(found)} that match, among the first ${spelled(rows)}.`
      : `Showing ${spelled(body.rows)} of the first ${spelled(rows)}.`;
    more.hidden = found.length <= view.length;
    order.value = view.column;
    reverse.ariaPressed = view.isReversed;
    const direction = view.isReversed !== (view.column === chance) ? "descending" : "ascending";
    heads.forEach((head, j) => (head.ariaSort = j === view.column ? direction : null));
    page.fitTables(frame);
  }

  const change = (changes) => {
    Object.assign(view, changes);
    show();
  };
  search.addEventListener("input", () => change({ length: step }));
  order.addEventListener("change", () => change({ column: Number(order.value), isReversed: false }));
  reverse.addEventListener("click", () => change({ isReversed: !view.isReversed }));
  more.addEventListener("click", () => change({ length: 5 * view.length }));
  heads.forEach((head, column) =>
    head.addEventListener("click", () => change({ column, isReversed: column === view.column && !view.isReversed })),
  );
  show();
}
