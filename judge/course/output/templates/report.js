"use strict";
// Draws the student table and the detail dialog. Students' text reaches the page only as text nodes.
const PAGE_SIZE = 100;
const getElement = (id) => document.getElementById(id);
const students = JSON.parse(getElement("rows-json").textContent).map((student, index) => ({ ...student, index }));
const collator = new Intl.Collator(undefined, { numeric: true });
const view = { students, filterLabel: "", rowLimit: PAGE_SIZE, sortField: "", sortDirection: 1 };

function createElement(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

function formatTotal(student) {
  return student.total === null ? "" : `${student.total} of ${student.outOf}`;
}

// Searching ignores letter case and accents.
function normalizeText(text) {
  return text.normalize("NFKD").replace(/\p{Mn}/gu, "").toLowerCase();
}

function matchesQuery(student, terms) {
  const { id, name, identifiers, status, result, late } = student;
  student.searchText ??= normalizeText([id, name, ...identifiers, status, result, late && `late ${late}`].join(" "));
  return terms.every((term) => student.searchText.includes(term));
}

function compareStudents(first, second) {
  if (view.sortField === "total") return view.sortDirection * ((first.total ?? -1) - (second.total ?? -1));
  return view.sortDirection * collator.compare(first[view.sortField], second[view.sortField]);
}

function createRow(student) {
  const link = createElement("button", "link", student.id);
  link.dataset.studentIndex = student.index;
  const cells = [link, student.name, student.status, formatTotal(student), student.late, student.result];
  return createElement("tr", "", ...cells.map((cell) => createElement("td", "", cell)));
}

function renderTable() {
  const terms = normalizeText(getElement("search").value).split(/\s+/);
  const matches = view.students.filter((student) => matchesQuery(student, terms));
  if (view.sortField) matches.sort(compareStudents);
  getElement("rows").replaceChildren(...matches.slice(0, view.rowLimit).map(createRow));
  const suffix = view.filterLabel && `: ${view.filterLabel}`;
  getElement("match-count").textContent = `${matches.length} of ${students.length}${suffix}`;
  getElement("show-more").hidden = matches.length <= view.rowLimit;
  getElement("clear-filter").hidden = !view.filterLabel;
}

function showDetail(student) {
  getElement("detail-title").textContent = student.name ? `${student.name} (${student.id})` : student.id;
  getElement("detail-body").replaceChildren(
    createElement("p", "muted", student.identifiers.join(" · ")),
    createElement("p", "", [student.status, formatTotal(student)].filter(Boolean).join(", ")),
    ...student.flags.map((flag) => createElement("p", "", createElement("mark", "", flag))),
    ...student.attempts.flatMap(([heading, result, source]) => [
      createElement("h3", "", heading),
      createElement("div", "columns", createElement("pre", "", result), source && createElement("pre", "", source)),
    ]),
  );
  getElement("detail").showModal();
}

function setFilter(filteredStudents, filterLabel) {
  Object.assign(view, { students: filteredStudents, filterLabel, rowLimit: PAGE_SIZE });
  getElement("search").value = "";
  renderTable();
  getElement("students").scrollIntoView();
}

function handleClick(event) {
  const button = event.target.closest("button");
  if (!button) return;
  const { studentIndex, studentIndices, filterLabel, sortField } = button.dataset;
  if (studentIndex) {
    showDetail(students[studentIndex]);
  } else if (studentIndices) {
    setFilter(studentIndices.trim().split(" ").map((index) => students[index]), filterLabel);
  } else if (button.id === "clear-filter") {
    setFilter(students, "");
  } else if (sortField) {
    Object.assign(view, { sortField, sortDirection: view.sortField === sortField ? -view.sortDirection : 1 });
    renderTable();
  } else if (button.id === "show-more") {
    view.rowLimit += 5 * PAGE_SIZE;
    renderTable();
  }
}

document.addEventListener("click", handleClick);
getElement("search").addEventListener("input", renderTable);
renderTable();
