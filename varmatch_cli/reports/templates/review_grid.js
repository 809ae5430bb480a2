// The grid. A row is an output column, or the nth left-out column of each layout. Only the cells in
// view are drawn, so that its size does not matter.

const byId = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const grid = byId("grid");
const CELL_VALUES = 3;

// Sizes in pixels.
const ROW = 83;
const HEAD = 50;
const NAMES = 176; // the first column
const EDGE = 40; // of the next layout, which shows that there are more
const LETTER = 7;
const PADDING = 24;
const NARROWEST = 200;
const WIDEST = 310;

// A layout is wide enough for nine in ten of the values, before and after cleaning, within limits.
const lengths = pieces
  .map((piece) => piece.cells[0]?.join(" → ").length ?? 0)
  .sort((a, b) => a - b);
const usualLength = lengths[Math.floor(0.9 * lengths.length)] ?? 0;
const NEEDED = clamp(LETTER * usualLength + PADDING, NARROWEST, WIDEST);

let rows = [];
let shownLayouts = [];
let cursor = { row: null, layout: null }; // without a layout, it is on the row's name

/** The only way by which text reaches the page: as text, with control characters made visible. */
function element(tag, attributes, ...children) {
  const escaped = (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const visible = (text) => text.replace(/\s/g, " ").replace(/[\p{Cc}\p{Bidi_Control}]/gu, escaped);
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name in made) made[name] = value;
    else made.setAttribute(name, value);
  }
  const present = children.flat(Infinity).filter(Boolean);
  made.append(...present.map((child) => (typeof child === "string" ? visible(child) : child)));
  return made;
}

const span = (className, ...children) => element("span", { className }, children);
const quietLine = (text) => span("line quiet", span("", text));
const titleLine = (text, tag) => span("line", element("b", {}, text), tag);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function valueLine([written, cleaned, reason]) {
  if (cleaned === undefined || cleaned === written) return span("line value", span("", written));
  const after = reason ? span("rejected", `✕ ${reason}`) : span("after", cleaned || "(empty)");
  return span("line value", span("", written), span("arrow", "→"), after);
}

const leftOutRows = [];
const leftOutRow = (nth) => (leftOutRows[nth] ??= { nth, name: "Left out", doubts: [] });
const isColumn = (row) => row.nth === undefined;
const pieceAt = ({ row, layout }) =>
  isColumn(row) ? row.filling.get(layout) : layout?.leftOut[row.nth];
const isEdited = (piece) =>
  piece.output !== piece.first.output || piece.recipe !== piece.first.recipe;

const search = byId("search");
const isWanted = (named) => named?.name.toLowerCase().includes(search.value.trim().toLowerCase());

function doubtsAt(cell) {
  return pieceAt(cell)?.doubts ?? cell.row.doubts.filter((doubt) => doubt.layout === cell.layout);
}

const openDoubtsAt = (cell) => unsettled(doubtsAt(cell));

/** A join that is left out gives way to its columns. A part or a constant is simply gone. */
function cellOf(piece) {
  const { layout, output } = piece;
  const nth = layout.leftOut.findIndex((each) => inputsOf(piece).includes(each.name));
  return { row: output ?? (nth < 0 ? cursor.row : leftOutRow(nth)), layout };
}

/** Choose the rows and layouts to show. What had a doubt keeps its place once that is settled. */
function arrange() {
  const depth = Math.max(0, ...layouts.map((layout) => layout.leftOut.length));
  const all = [...keptColumns(), ...Array.from({ length: depth }, (_, nth) => leftOutRow(nth))];
  const piecesIn = (row) => layouts.map((layout) => pieceAt({ row, layout })).filter(Boolean);
  const isNotable = (piece) => piece.doubts.length || isEdited(piece);
  const needsLook = (row) => row.doubts.length || piecesIn(row).some(isNotable);
  for (const row of all) row.rank ??= needsLook(row) && !edits.length ? 0 : 1;

  const showsAll = !byId("filter").checked;
  const place = rows.indexOf(cursor.row);
  rows = all.filter((row) => showsAll || !row.rank || needsLook(row));
  rows = rows.filter((row) => isWanted(row) || piecesIn(row).some(isWanted));
  rows.sort((a, b) => a.rank - b.rank);

  const doubted = new Set(doubts.map((doubt) => doubt.layout));
  shownLayouts = layouts.filter((layout) => doubted.has(layout));
  if (showsAll || doubted.has(null))
    shownLayouts.push(...layouts.filter((each) => !doubted.has(each)));
  if (!rows.includes(cursor.row)) cursor.row = rows[Math.max(place, 0)] ?? rows.at(-1) ?? null;
  if (!shownLayouts.includes(cursor.layout)) cursor.layout = null;
}

function tagOf(cell, isChanged) {
  const all = doubtsAt(cell);
  const [doubt] = unsettled(all);
  if (doubt) return span("tag", `▲ ${doubt.tag}`);
  return (isChanged || all.length > 0) && span("tag done", isChanged ? "✓ edited" : "✓ checked");
}

function contentOf(cell) {
  const { row, layout } = cell;
  if (layout) {
    const piece = pieceAt(cell);
    if (!piece) return titleLine("", tagOf(cell, false));
    const values = cellsOf(piece).slice(0, CELL_VALUES).map(valueLine);
    return [titleLine(piece.name, tagOf(cell, isEdited(piece))), values];
  }
  if (!isColumn(row)) return span("unplaced", titleLine(row.name));
  const { type, unit, currency, required } = row.rule;
  const traits = [type, unit, currency, required && "required"].filter(Boolean);
  const open = unsettled([
    ...row.doubts,
    ...[...row.filling.values()].flatMap((piece) => piece.doubts),
  ]);
  return [
    titleLine(row.name, open.length > 0 && span("tag", `▲ ${open.length}`)),
    quietLine(traits.join(", ")),
    quietLine(`${row.filling.size} of ${counted(layouts.length, "layout")}`),
    row.name !== row.rule.name && quietLine(`was ${row.rule.name}`),
  ];
}

function drawCell(cell) {
  const isChosen = cell.row === cursor.row && cell.layout === cursor.layout;
  const attributes = {
    role: cell.layout ? "gridcell" : "rowheader",
    id: `cell-${rows.indexOf(cell.row)}-${shownLayouts.indexOf(cell.layout) + 1}`,
    className: openDoubtsAt(cell).length ? "doubted" : "",
    ariaSelected: isChosen,
    ariaColIndex: shownLayouts.indexOf(cell.layout) + 2,
    onclick: () => choose(cell),
  };
  if (isChosen) grid.setAttribute("aria-activedescendant", attributes.id);
  return element("div", attributes, contentOf(cell));
}

function drawHead(inView) {
  const header = (title, ...lines) => element("div", { role: "columnheader", title }, lines);
  const headers = inView.map(({ key, files, tables }) => {
    const about = files[0].split("/").at(-1) + (tables > 1 ? ` and ${tables - 1} more` : "");
    return header(files.join("\n"), titleLine(key), quietLine(about));
  });
  const names = header(
    "",
    titleLine("Output column"),
    quietLine(counted(keptColumns().length, "column")),
  );
  return element("div", { role: "row", className: "head", ariaRowIndex: 1 }, names, headers);
}

/** The layouts fill the width; or, where there are too many, the next one shows its edge. */
function columnWidth() {
  const room = Math.max(grid.clientWidth - NAMES, NEEDED);
  const fitting = Math.round(room / NEEDED - 0.25);
  return Math.floor(
    shownLayouts.length > fitting ? (room - EDGE) / fitting : room / (shownLayouts.length || 1),
  );
}

/** The first layout and row in view. */
function corner() {
  return [Math.floor(grid.scrollLeft / columnWidth()), Math.floor(grid.scrollTop / ROW)];
}

let drawnCorner;

function drawIfScrolled() {
  if (corner().join() !== drawnCorner.join()) drawGrid();
}

function drawGrid() {
  const width = columnWidth();
  const spare = Math.max(grid.clientWidth - NAMES, 0) % width; // lets the last layouts line up
  const fullWidth = NAMES + shownLayouts.length * width + spare;
  const fullHeight = HEAD + rows.length * ROW;
  drawnCorner = corner();
  const [left, top] = drawnCorner.map((first) => Math.max(first, 0)); // a browser may overscroll
  const inView = shownLayouts.slice(left, left + Math.ceil((grid.clientWidth - NAMES) / width) + 1);
  const drawn = rows.slice(top, top + Math.ceil(grid.clientHeight / ROW) + 1).map((row, nth) => {
    const cells = [null, ...inView].map((layout) => drawCell({ row, layout }));
    return element("div", { role: "row", ariaRowIndex: top + nth + 2 }, cells);
  });
  const style = `width: ${fullWidth}px; height: ${fullHeight}px; --skipped: ${left * width}px;
    --row: ${ROW}px; --head: ${HEAD}px; --names: ${NAMES}px; --column: ${width}px`;
  const above = element("div", { style: `height: ${top * ROW}px` });
  const sheet = element("div", { role: "rowgroup", style }, drawHead(inView), above, drawn);
  grid.replaceChildren(
    rows.length ? sheet : element("p", { className: "quiet" }, "No column to show."),
  );
  Object.assign(grid, { ariaRowCount: rows.length + 1, ariaColCount: shownLayouts.length + 1 });
}

/** Scroll as little as shows the cursor, and by whole cells, so that none has its start cut off. */
function scrollToCursor() {
  const offset = (now, nth, size, room) => {
    const least = nth + 1 - Math.max(Math.floor(room / size), 1);
    return clamp(now, least * size, nth * size);
  };
  const nth = shownLayouts.indexOf(cursor.layout);
  grid.scrollTop = offset(grid.scrollTop, rows.indexOf(cursor.row), ROW, grid.clientHeight - HEAD);
  if (nth >= 0)
    grid.scrollLeft = offset(grid.scrollLeft, nth, columnWidth(), grid.clientWidth - NAMES);
}
