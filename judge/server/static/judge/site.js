// Code that every page shares: storage, requests, the theme, local times and confirmation dialogs.
"use strict";

const getElement = (id) => document.getElementById(id);

/** Wraps localStorage or sessionStorage, which a browser may disable or fill. */
class SafeStorage {
  #name;

  constructor(name) { this.#name = name; }

  getItem(key) {
    try { return window[this.#name].getItem(key); } catch { return null; }
  }

  /** Stores `value`, or removes the key if it is null. Returns whether that succeeded. */
  setItem(key, value) {
    try {
      if (value === null) window[this.#name].removeItem(key);
      else window[this.#name].setItem(key, value);
      return true;
    } catch { return false; }
  }

  listKeys() {
    try { return Object.keys(window[this.#name]); } catch { return []; }
  }
}

const browserStorage = new SafeStorage("localStorage");
const tabStorage = new SafeStorage("sessionStorage");

/** A failed request. `status` is 0 if there was no response, and `details` is the JSON body of an error. */
class RequestError extends Error {
  constructor(message, status = 0, details = {}) {
    super(message);
    Object.assign(this, { status, details });
  }
}

/** Sends a request as the page's user, and returns its headers and body. Throws RequestError on failure. */
async function sendRequest(url, { headers, ...options } = {}) {
  let response, body;
  try {
    response = await fetch(url, { headers: { "X-Person": document.body.dataset.userId, ...headers }, ...options });
    body = await response.blob();
  } catch {
    throw new RequestError("The server cannot be reached.");
  }
  if (response.ok) return { status: response.status, headers: response.headers, body };
  const details = body.type === "application/json" ? JSON.parse(await body.text()) : {};
  throw new RequestError(details.error ?? `The server responded with status ${response.status}.`, response.status, details);
}

function localizeTimes(root) {
  const options = { day: "numeric", month: "short", year: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short" };
  const format = new Intl.DateTimeFormat(undefined, options);
  for (const time of root.querySelectorAll("time")) time.textContent = format.format(new Date(time.dateTime));
}

/** Replaces the contents of each element of the page with those of the top-level element of `html` with its id. */
function applyFragments(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  localizeTimes(template.content);
  for (const fragment of template.content.children) {
    const target = getElement(fragment.id);
    if (target && target.innerHTML !== fragment.innerHTML) target.replaceChildren(...fragment.childNodes);
  }
}

const darkModeQuery = matchMedia("(prefers-color-scheme: dark)");
const isDarkTheme = () => (document.documentElement.dataset.theme ?? (darkModeQuery.matches ? "dark" : "light")) === "dark";
// Django's admin pages use the same key, and may store "auto".
if (["light", "dark"].includes(browserStorage.getItem("theme"))) document.documentElement.dataset.theme = browserStorage.getItem("theme");

function setUpThemeToggle() {
  const applyTheme = () => {
    getElement("theme").textContent = isDarkTheme() ? "Light mode" : "Dark mode";
    dispatchEvent(new Event("theme"));
  };
  getElement("theme").onclick = () => {
    document.documentElement.dataset.theme = isDarkTheme() ? "light" : "dark";
    browserStorage.setItem("theme", document.documentElement.dataset.theme);
    applyTheme();
  };
  darkModeQuery.onchange = applyTheme;
  applyTheme();
}

addEventListener("DOMContentLoaded", () => {
  localizeTimes(document);
  setUpThemeToggle();

  // The deadline of a new assignment is most likely meant in its author's time zone.
  const newAssignment = document.querySelector("textarea[data-new]");
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  if (newAssignment) newAssignment.value = newAssignment.value.replace('"UTC"', `"${timeZone}"`);
});

addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  // The second click of a double click would post the form again, and its response would replace the first.
  const isRepeatedSubmit = event.detail > 1 && event.target.closest("form[method=post] button");
  if (isRepeatedSubmit || (question && !confirm(question))) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);
