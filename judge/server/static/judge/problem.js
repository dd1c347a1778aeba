// The problem page: its editor, buttons, tabs and keyboard shortcuts.
"use strict";

const POLL_INTERVAL_MS = 500;
const pageData = document.querySelector(".workspace").dataset;

// Requests

/** Sends a GET request, or a POST request with `body` as JSON, and returns the response text. Polls on status 202. */
async function requestText(url, body) {
  // The cookie is read for each request, since logging in again in another tab changes it.
  const csrfToken = document.cookie.split("; ").find((cookie) => cookie.startsWith(`${pageData.csrfCookie}=`))?.split("=")[1];
  const headers = { "X-CSRFToken": csrfToken, "Content-Type": "application/json" };
  const response = await sendRequest(url, body && { method: "POST", headers, body: JSON.stringify(body) });
  if (response.status !== 202) return response.body.text();
  await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
  return requestText(response.headers.get("Location"));
}

/** Shows `error` in the banner, or hides the banner if it is null. */
function showError(error) {
  const isCodeKept = [0, 401].includes(error?.status) && !drafts.isAtRisk;
  getElement("error").hidden = !error;
  getElement("error-text").textContent = error ? `${error.message}${isCodeKept ? " Your code is kept in this browser." : ""}` : "";
  getElement("log-in").hidden = error?.status !== 401;
  shownError = error;
}
let shownError = null;

// Drafts

let rejectedSource = "";
const drafts = new DraftSynchronizer(
  `draft/${document.body.dataset.userId}/${pageData.problemId}`,
  JSON.parse(getElement("server-draft").textContent),
  {
    postDraft: async (draft) => JSON.parse(await requestText("draft", draft)),
    showStatus(text, error) {
      getElement("save-status").textContent = text;
      if ([401, 413].includes(error?.status)) showError(error);
      else if (text === "Saved" && [0, 401, 413].includes(shownError?.status)) showError(null);
    },
    showConflict(storedSource, source) {
      rejectedSource = source;
      setSource(storedSource);
      getElement("conflict").hidden = false;
      requestText("panels").then(applyFragments, showError);
    },
  },
);
addEventListener("beforeunload", (event) => { if (drafts.isAtRisk) event.preventDefault(); });
getElement("dismiss-conflict").onclick = () => { getElement("conflict").hidden = true; };
getElement("use-rejected").onclick = () => { getElement("conflict").hidden = true; setSource(rejectedSource); };

// The editor: Ace, or a text area for screen readers and touch screens

const textArea = getElement("source");
const editor = ace.edit("editor", {
  mode: "ace/mode/python", value: drafts.source, useWorker: false, showPrintMargin: false, tabSize: 4, wrap: true,
  highlightActiveLine: false, highlightGutterLine: false,
  enableKeyboardAccessibility: true, textInputAriaLabel: "Your solution", newLineMode: "unix",
});
editor.renderer.setScrollMargin(10, 10);

const getSource = () => (textArea.hidden ? editor.getValue() : textArea.value);
const focusEditor = () => (textArea.hidden ? editor : textArea).focus();
let isReplacingSource = false;

/** Replaces the text of both editors as one edit. Ace would report an empty document in between. */
function setSource(source) {
  isReplacingSource = true;
  textArea.value = source;
  if (editor.getValue() !== source) editor.setValue(source, -1);
  isReplacingSource = false;
  drafts.updateSource(source);
}

editor.on("change", () => { if (!isReplacingSource) drafts.updateSource(editor.getValue()); });
textArea.oninput = () => drafts.updateSource(textArea.value);

function selectEditor(isPlain) {
  setSource(drafts.source);
  textArea.hidden = !isPlain;
  getElement("editor").hidden = isPlain;
  getElement("toggle-editor").textContent = isPlain ? "Full editor" : "Plain editor";
}
selectEditor((browserStorage.getItem("plain") ?? String(matchMedia("(pointer: coarse)").matches)) === "true");
getElement("toggle-editor").onclick = () => {
  selectEditor(textArea.hidden);
  browserStorage.setItem("plain", !textArea.hidden);
};
addEventListener("theme", () => editor.setTheme(`ace/theme/cloud_editor${isDarkTheme() ? "_dark" : ""}`));

// Buttons

/** Applies the fragments that `fetchFragments` resolves to, with `button` disabled meanwhile. Returns its success. */
async function runAction(button, statusText, fetchFragments) {
  if (button.ariaDisabled) return false;
  button.ariaDisabled = "true";  // unlike `disabled`, this keeps the focus
  getElement("status").textContent = statusText;
  try {
    applyFragments(await fetchFragments());
    showError(null);
    return true;
  } catch (error) {
    getElement("status").textContent = "";
    showError(error);
    getElement("error").scrollIntoView({ block: "nearest" });
    return false;
  } finally {
    button.ariaDisabled = null;
  }
}

let isResultPending = false;

/** Runs an action that replaces the result. The previous result is removed first, since it is about other code. */
async function replaceResult(button, statusText, fetchFragments) {
  if (isResultPending) return;
  isResultPending = true;
  const result = getElement("result");
  result.style.minHeight = `${result.offsetHeight}px`;  // prevents the editor from resizing twice
  result.replaceChildren(Object.assign(document.createElement("p"), { className: "muted", textContent: `${statusText}…` }));
  if (!await runAction(button, statusText, fetchFragments)) result.replaceChildren();
  result.style.minHeight = "";
  result.scrollTop = 0;
  result.querySelector(".verdict")?.scrollIntoView({ block: "nearest" });
  isResultPending = false;
}

/** Asks for confirmation if the due time has passed, which may have happened since the page was rendered. */
function confirmIfLate() {
  const { lateQuestion, dueTime } = document.querySelector("[data-late-question]")?.dataset ?? {};
  return !lateQuestion || Date.now() < 1000 * (Number(dueTime) + 1) || confirm(lateQuestion);
}

let unansweredRequest = null;

async function submitSource() {
  // If a response is lost, sending the same key again fetches it instead of creating another submission.
  if (unansweredRequest?.source !== getSource()) unansweredRequest = { source: getSource(), key: generateRandomId() };
  const fragments = await requestText("submit", unansweredRequest);
  unansweredRequest = null;
  return fragments;
}

getElement("run").onclick = () => replaceResult(getElement("run"), "Running", () => requestText("run", { source: getSource() }));
getElement("submit").onclick = () => {
  if (!isResultPending && confirmIfLate()) replaceResult(getElement("submit"), "Judging", submitSource);
};
getElement("reset").onclick = () => { setSource(JSON.parse(getElement("starter").textContent)); focusEditor(); };

addEventListener("click", async ({ target }) => {
  if (target.id === "restore") { setSource(getElement("shown-source").textContent); focusEditor(); }
  const button = target.closest("button[data-post], button[data-get]");
  if (!button) return;
  const { get: getUrl, post: postUrl } = button.dataset, panel = button.closest("[tabindex]");
  if (getUrl) return replaceResult(button, "Loading", () => requestText(getUrl));
  const body = postUrl === "explain" ? { source: getElement("shown-source").textContent } : {};
  await runAction(button, "Loading", () => requestText(postUrl, body));
  if (!button.isConnected) panel.focus();
  if (postUrl === "explain") getElement("counterexample")?.scrollIntoView();
});

// Tabs and keyboard shortcuts

const tabs = [...document.querySelectorAll("[role=tab]")];
for (const [index, tab] of tabs.entries()) {
  tab.onclick = () => {
    for (const otherTab of tabs) {
      otherTab.ariaSelected = String(otherTab === tab);
      otherTab.tabIndex = otherTab === tab ? 0 : -1;
      getElement(otherTab.getAttribute("aria-controls")).hidden = otherTab !== tab;
    }
    tab.focus();
  };
  tab.onkeydown = ({ key }) => {
    const nextIndex = { ArrowRight: index + 1, ArrowLeft: index - 1, Home: 0, End: -1 }[key];
    if (nextIndex !== undefined) tabs.at(nextIndex % tabs.length).click();
  };
}

addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
  const action = {
    Enter: () => getElement(event.shiftKey ? "submit" : "run").click(),
    s: () => drafts.saveDrafts(),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  event.stopPropagation();
  if (!event.repeat) action();
}, true);
