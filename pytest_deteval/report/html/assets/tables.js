// Sorts a table by the column whose heading is clicked. What is undefined goes last either way.

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";

  const collator = new Intl.Collator("en", { numeric: true });
  const compare = (one, other) => {
    if (heading.cellIndex === 0) return sign * collator.compare(one.textContent, other.textContent);
    const [a, b] = [one, other].map((cell) => parseFloat(cell.dataset.value));
    return Number.isNaN(a) - Number.isNaN(b) || sign * (a - b);
  };
  const rows = [...body.rows].sort((one, other) => compare(one.cells[heading.cellIndex], other.cells[heading.cellIndex]));
  for (const row of rows) body.append(row);
}

for (const button of document.querySelectorAll(".sortable thead button")) {
  button.addEventListener("click", () => sortBy(button.parentNode));
}
