"use strict";

const MAX_LISTED_MATCHES = 6;

// Names are only read and written through textContent, so that none is parsed as HTML.
function readRow(row) {
  const readTexts = (selector) =>
    Array.from(row.querySelectorAll(selector), (element) => element.textContent);
  return {
    row,
    mark: row.querySelector("mark"),
    proteins: readTexts(".proteins span"),
    annotations: readTexts(".annotations span"),
  };
}

// Hide the row unless a protein or annotation contains query, and list the matching proteins.
function filterRow({ row, mark, proteins, annotations }, query) {
  const containsQuery = (text) => text.toLowerCase().includes(query);
  const matches = query ? proteins.filter(containsQuery) : [];
  const omittedCount = matches.length - MAX_LISTED_MATCHES;
  const suffix = omittedCount > 0 ? ` and ${omittedCount} more` : "";
  mark.textContent = matches.slice(0, MAX_LISTED_MATCHES).join(", ") + suffix;
  row.hidden = query !== "" && matches.length === 0 && !annotations.some(containsQuery);
}

for (const container of document.querySelectorAll(".searchable")) {
  const input = container.querySelector("input");
  const output = container.querySelector("output");
  const modules = Array.from(container.querySelectorAll("tbody tr"), readRow);
  const applyQuery = () => {
    const query = input.value.trim().toLowerCase();
    modules.forEach((module) => filterRow(module, query));
    const visibleCount = modules.filter(({ row }) => !row.hidden).length;
    output.textContent = `Modules shown: ${visibleCount} of ${modules.length}`;
  };
  input.addEventListener("input", applyQuery);
  applyQuery();
}
