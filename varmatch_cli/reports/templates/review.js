// What ties the page together: edits and undoing them, keys, and the download.

let lastSaved; // the edit after which the mapping was downloaded

function choose(cell) {
  if (cell !== cursor) panel.scrollTop = 0;
  cursor = { ...cell };
  scrollToCursor();
  drawGrid();
  panel.replaceChildren(element("div", {}, panelContent()));
}

function refresh() {
  arrange();
  drawGrid(); // it must have its size before it can scroll
  choose(cursor);
  const open = openDoubts().length;
  const count = open === 1 ? "▲ 1 needs a look" : `▲ ${open.toLocaleString("en")} need a look`;
  byId("count").textContent = open ? count : "✓ No cell needs a look";
  byId("count").className = open ? "" : "done";
  byId("next").disabled = !open;
  byId("undo").disabled = !edits.length;
}

function announce(message) {
  refresh();
  byId("status").replaceChildren(span("", message));
  grid.focus();
}

/** Make one edit that can be undone. The cursor follows the piece that it moves. */
function perform(message, change, moved) {
  edits.push({ message, cursor: { ...cursor }, restore: [] });
  change();
  index();
  if (moved) cursor = cellOf(moved);
  announce(message);
}

function undo() {
  if (!edits.length) return;
  const edit = undoEdit();
  index();
  cursor = edit.cursor;
  announce(`Undone: ${edit.message}`);
}

function chooseNextDoubt() {
  search.value = "";
  refresh();
  const cells = rows.flatMap((row) => [null, ...shownLayouts].map((layout) => ({ row, layout })));
  const after =
    cells.findIndex((cell) => cell.row === cursor.row && cell.layout === cursor.layout) + 1;
  const next = [...cells.slice(after), ...cells].find((cell) => openDoubtsAt(cell).length);
  choose(next ?? cursor);
  grid.focus();
}

function find() {
  refresh();
  const [row] = rows;
  if (!row) return;
  const layout = shownLayouts.find((layout) => isWanted(pieceAt({ row, layout })));
  choose({ row, layout: isWanted(row) ? null : (layout ?? null) });
}

function step(down, right) {
  const moved = (list, item, by) => list[clamp(list.indexOf(item) + by, 0, list.length - 1)];
  const layout = moved([null, ...shownLayouts], cursor.layout, right);
  choose({ row: moved(rows, cursor.row, down), layout });
}

function startRenaming() {
  choose({ row: cursor.row, layout: null });
  byId("name")?.focus();
  byId("name")?.select();
}

function showCommand() {
  const path = byId("saved-as").value.trim();
  const [, home, rest] = path.match(/^(~\/)?(.*)$/s); // a shell expands ~ only outside quotes
  const quoted = /^[\w./-]+$/.test(rest) ? rest : `'${rest.replaceAll("'", "'\\''")}'`;
  const argument = `mapping=Path(${JSON.stringify(path)}).expanduser()`;
  byId("command").textContent = review.command
    ? `${review.command} ${home ?? ""}${quoted}`
    : argument;
  byId("copy").textContent = "Copy";
}

function download() {
  // A browser gives a second file of one name another name, and the command would read the first.
  const now = new Date();
  const local = new Date(now - now.getTimezoneOffset() * 60_000).toISOString();
  const name = `mapping-${local.slice(0, 10)}-${local.slice(11, 19).replaceAll(":", "")}.json`;
  const file = new Blob([JSON.stringify(editedMapping(), null, 2), "\n"], {
    type: "application/json",
  });
  element("a", { href: URL.createObjectURL(file), download: name }).click();
  lastSaved = edits.at(-1);

  const open = openDoubts().length;
  byId("unsettled").hidden = !open;
  byId("unsettled").textContent =
    `▲ For ${counted(open, "open doubt")}, the mapping holds what the page shows.`;
  byId("saved-as").value = (byId("saved-as").value || "~/Downloads/").replace(/[^/]*$/, name);
  showCommand();
  byId("downloaded").showModal();
  byId("copy").focus();
}

async function copyCommand() {
  await navigator.clipboard.writeText(byId("command").textContent);
  byId("copy").textContent = "Copied";
}

const rowsInView = () => Math.max(1, Math.floor((grid.clientHeight - HEAD) / ROW));
const leaveOut = () => pieceAt(cursor)?.output && moveTo(pieceAt(cursor), null);
const GRID_KEYS = {
  arrowup: () => step(-1, 0),
  arrowdown: () => step(1, 0),
  arrowleft: () => step(0, -1),
  arrowright: () => step(0, 1),
  pageup: () => step(-rowsInView(), 0),
  pagedown: () => step(rowsInView(), 0),
  home: () => step(0, -Infinity),
  end: () => step(0, Infinity),
  enter: () => panel.querySelector("button, input, select")?.focus(),
  y: () => accept(cursor),
  delete: leaveOut,
  backspace: leaveOut,
  f2: startRenaming,
};
const PAGE_KEYS = { n: chooseNextDoubt, "/": () => search.focus(), "ctrl z": undo };
const ALWAYS_KEYS = { escape: () => grid.focus(), "ctrl s": download };

function actionFor({ key, ctrlKey, metaKey, shiftKey, target }) {
  const held = ctrlKey || metaKey ? (shiftKey ? "ctrl shift " : "ctrl ") : "";
  const name = held + key.toLowerCase();
  if (name in ALWAYS_KEYS) return ALWAYS_KEYS[name];
  if (target.matches("input:not([type=checkbox])")) return undefined;
  if (target.matches("select") && !held) return undefined; // letters choose among its options
  return PAGE_KEYS[name] ?? (target === grid && cursor.row && GRID_KEYS[name]);
}

document.onkeydown = (event) => {
  const action = actionFor(event);
  if (!action || event.altKey || byId("downloaded").open) return;
  event.preventDefault();
  action();
};

window.onbeforeunload = (event) => {
  if (edits.at(-1) !== lastSaved) event.preventDefault();
};
window.onresize = drawGrid;
grid.onscroll = drawIfScrolled;
byId("undo").onclick = undo;
byId("next").onclick = chooseNextDoubt;
byId("filter").onchange = refresh;
search.oninput = find;
search.addEventListener("keydown", (event) => event.key === "Enter" && grid.focus());
byId("download").onclick = download;
byId("saved-as").oninput = showCommand;
byId("copy").onclick = copyCommand;

index();
refresh();
if (!openDoubtsAt(cursor).length) chooseNextDoubt();
grid.focus();
