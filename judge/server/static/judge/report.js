// The report page: live updates, and the gradebook download with its notes and its question about the column.
"use strict";

const REFRESH_INTERVAL_MS = 3000;

async function refreshReport() {
  const isInUse = getElement("live-report").contains(document.activeElement) || !getSelection().isCollapsed;
  const startTime = Date.now();
  if (!document.hidden && !isInUse && getElement("is-live").checked) {
    try {
      applyFragments(await (await sendRequest(location.href)).body.text());
      getElement("live-error").hidden = true;
    } catch (error) {
      getElement("live-error").textContent = `The report is not being updated. ${error.message}`;
      getElement("live-error").hidden = false;
    }
  }
  // Back off in proportion to the response time, so that a large report does not slow judging.
  setTimeout(refreshReport, REFRESH_INTERVAL_MS + 10 * (Date.now() - startTime));
}
setTimeout(refreshReport, REFRESH_INTERVAL_MS);

const gradebookForm = getElement("gradebook");

function showGradebookNotes(notes, severity) {
  const createNote = (textContent) => Object.assign(document.createElement("p"), { className: `notice ${severity}`, textContent });
  getElement("gradebook-notes").replaceChildren(...notes.map(createNote));
}

function showColumnChoices(titles) {
  const options = titles.length ? [new Option("Choose a column", ""), ...titles.map((title) => new Option(title, title))] : [];
  gradebookForm.elements.column.replaceChildren(...options);
  getElement("column-field").hidden = !titles.length;
}

gradebookForm.elements.export.onchange = gradebookForm.elements.system.onchange = () => showColumnChoices([]);

gradebookForm.onsubmit = async (event) => {
  event.preventDefault();
  try {
    const { headers, body } = await sendRequest(gradebookForm.action, { method: "POST", body: new FormData(gradebookForm) });
    const fileName = headers.get("Content-Disposition").match(/filename="(.+)"/)[1];
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(body), download: fileName }).click();
    showGradebookNotes(JSON.parse(headers.get("X-Gradebook-Notes")), "warning");
  } catch (error) {
    showGradebookNotes([error.message], "error");
    if (error.details?.columns) showColumnChoices(error.details.columns);
  }
};
