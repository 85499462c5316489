// Lets the list of report.html be searched, cut, sorted and saved. A row is a list of cells, and a cell
// a list of lines. `columns` are those of the list, each from its name down.
if (page.data.list) {
  const { rows, step, columns, first_own } = page.data.list;
  const frame = document.getElementById("list");
  const table = frame.querySelector("table");
  const heads = [...table.tHead.rows[0].cells];
  const [rank, chance] = [1, 2];
  const view = { column: rank, isReversed: false, length: step };

  // Outside the table, whose head is hidden on a phone.
  const controls = page.make("div", { className: "controls" });
  frame.prepend(controls);
  const labeled = (textContent, tag, properties) =>
    page.add(page.add(controls, "label", { textContent }), tag, properties);
  const search = labeled("Search ", "input", { type: "search", placeholder: "any cell" });
  const top = labeled("Only the top ", "input", { type: "number", min: 1, max: rows.length });
  const order = labeled("Sort by ", "select");
  heads.forEach(({ textContent }, value) => page.add(order, "option", { textContent, value }));
  const reverse = page.button(controls, "Reverse", () => change({ isReversed: !view.isReversed }));
  page.button(controls, "Save as CSV", () => save(), { className: "save" });
  const status = page.add(frame, "p", { className: "note", role: "status" });
  const more = page.button(frame, "Show more", () => change({ length: 5 * view.length }));
  more.className = "more";

  const collator = new Intl.Collator("en", { numeric: true });
  const entries = rows.map((cells, place) => ({
    cells,
    place,
    text: cells.flat().join("\n").toLowerCase(),
  }));
  let found = entries;
  // A row's own cells that hold `wanted`, as "race = other". A column's name alone matches none.
  const cellsWith = (wanted, place) =>
    columns
      .slice(first_own)
      .filter(([name]) => !`${name} = `.toLowerCase().includes(wanted))
      .map((column) => `${column[0]} = ${column[place + 1]}`)
      .filter((cell) => cell.toLowerCase().includes(wanted));
  // Rank and chance both follow the order of the list, without their rounding. Blanks come last.
  function compare(a, b) {
    if (view.column === rank || view.column === chance) return a.place - b.place;
    const [first, second] = [a, b].map(({ cells }) => cells[view.column].join(" "));
    return !first - !second || collator.compare(first, second);
  }

  function show() {
    const wanted = search.value.trim().toLowerCase();
    const isCut = top.valueAsNumber >= 1;
    const among = isCut ? entries.slice(0, top.valueAsNumber) : entries;
    const length = isCut ? among.length : view.length;
    found = among
      .filter(({ text, place }) => text.includes(wanted) || cellsWith(wanted, place).length > 0)
      .sort(compare);
    if (view.isReversed) found.reverse();
    const body = table.tBodies[0];
    body.replaceChildren();
    for (const { cells, text, place } of found.slice(0, length)) {
      const row = body.insertRow();
      cells.forEach((lines, j) => {
        const cell = j === 0 ? page.add(row, "th", { scope: "row" }) : page.add(row, "td");
        for (const textContent of lines) page.add(cell, "bdi", { textContent });
      });
      // Why a row matches, if the table does not show it.
      if (!text.includes(wanted))
        page.add(row.cells[0], "p", {
          className: "note",
          textContent: cellsWith(wanted, place)[0].slice(0, 80),
        });
    }
    const spelled = ({ length }) => length.toLocaleString("en-US");
    status.textContent = wanted
      ? `Showing ${spelled(body.rows)} of the ${spelled(found)} that match, among the first ${spelled(among)}.`
      : `Showing ${spelled(body.rows)} of the first ${spelled(among)}.`;
    more.hidden = found.length <= length;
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

  const save = () => {
    const line = (k) => columns.map((column) => column[k]);
    page.saveCsv(`top-${found.length}`, [line(0), ...found.map(({ place }) => line(place + 1))]);
  };

  search.oninput = top.oninput = () => change({ length: step });
  order.onchange = () => change({ column: Number(order.value), isReversed: false });
  heads.forEach((head, column) => {
    head.onclick = () => change({ column, isReversed: column === view.column && !view.isReversed });
  });
  show();
}
