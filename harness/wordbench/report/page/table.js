// The leaderboard itself: its columns, their order, and movement by keyboard.

const SIGNS = { best: "*", tied: "=" };

function missingCell(cell) {
  return [html("span", { class: "quiet" }, "n/a"), small(cell.reason, "reason")];
}

function scoreCell(cell, range) {
  if (cell.score == null) return missingCell(cell);
  return [
    html("span", { class: "figures" },
      html("span", { class: "score" }, fixed(cell.score), SIGNS[cell.mark]),
      cell.coverage != null && small(percent(cell.coverage), cell.coverage < 0.9 ? "warn" : null)),
    small(span(cell)),
    bar(cell.low ?? cell.score, cell.high ?? cell.score, range),
  ];
}

// A column is {title, subtitle, value, content, open}. `value` sorts it, smallest first unless it is `descending`.
function boardColumns(board) {
  const fact = (title, value, text) => ({ title, value, content: (embedder) => [text(embedder)] });
  const overallRange = reach(board.embedders.map((embedder) => embedder.overall));
  const tasks = board.tasks.map((task, index) => {
    const range = reach(board.embedders.map((embedder) => embedder.cells[index]));
    return {
      task,
      title: task.name,
      subtitle: task.ranked ? task.metric : `${task.metric}, unranked`,
      descending: true,
      value: (embedder) => embedder.cells[index].score,
      mark: (embedder) => embedder.cells[index].mark,
      content: (embedder) => scoreCell(embedder.cells[index], range),
      open: (embedder) => openScore(board, embedder, index),
    };
  });
  return [
    { title: "Embedder", value: (embedder) => embedder.name, content: (embedder) => [...breakable(embedder.name), small(embedder.origin)] },
    {
      title: "Rank",
      value: (embedder) => embedder.rank,
      content: (embedder) => (embedder.rank == null ? [html("span", { class: "quiet" }, "n/a")] : [embedder.rank, small(embedder.ranks && `tied, ${embedder.ranks}`)]),
    },
    {
      title: "Overall",
      subtitle: "kinds weigh equally",
      descending: true,
      value: (embedder) => embedder.overall.score,
      mark: (embedder) => embedder.overall.mark,
      content: (embedder) => scoreCell(embedder.overall, overallRange),
    },
    ...tasks,
    fact("Training", (embedder) => embedder.seconds, (embedder) => embedder.time),
    fact("Size", (embedder) => embedder.bytes, (embedder) => html("span", {}, embedder.size, small(embedder.shape))),
  ];
}

// Rows without the value go last in either direction.
function sorted(embedders, column, descending) {
  return [...embedders].sort((first, second) => {
    const [a, b] = [column.value(first), column.value(second)];
    if (a == null || b == null) return (a == null) - (b == null);
    return (typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b) * (descending ? -1 : 1);
  });
}

function drawTable(table, columns, embedders, order, sortBy) {
  const button = (click, content) => html("button", { tabindex: -1, click }, content);
  const heading = (column) => html("th",
    { scope: "col", "aria-sort": column !== order.column ? null : order.descending ? "descending" : "ascending" },
    button(() => sortBy(column), [html("span", {}, column.title), small(column.subtitle ?? "\u00a0")]));
  const cell = (embedder, column, index) => html(index ? "td" : "th",
    { scope: index ? null : "row", class: column.mark?.(embedder) },
    button(() => (column.open ?? openEmbedder)(embedder), column.content(embedder)));
  table.replaceChildren(
    html("thead", {}, html("tr", {}, columns.map(heading))),
    html("tbody", {}, embedders.map((embedder) => html("tr", {}, columns.map((column, index) => cell(embedder, column, index))))));
  table.querySelector("button").tabIndex = 0;
}

// The table is one stop for Tab, however many cells it has.
function enableArrowKeys(table) {
  table.addEventListener("focusin", ({ target }) => {
    table.querySelector('[tabindex="0"]').tabIndex = -1;
    target.tabIndex = 0;
  });
  table.addEventListener("keydown", (event) => {
    const cell = event.target.closest("td, th");
    const [row, column] = [cell.parentNode.rowIndex, cell.cellIndex];
    const goal = {
      ArrowUp: [row - 1, column], ArrowDown: [row + 1, column], ArrowLeft: [row, column - 1], ArrowRight: [row, column + 1],
      Home: [row, 0], End: [row, cell.parentNode.cells.length - 1],
    }[event.key];
    if (!goal || event.altKey || event.metaKey) return;
    event.preventDefault();
    table.rows[goal[0]]?.cells[goal[1]]?.firstChild.focus();
  });
}
