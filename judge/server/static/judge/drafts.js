// Saves the editor's text as a versioned draft. The server's half of the protocol is practice/drafts.py.
//
// A draft is { source, editorId, versions }. Until the server acknowledges it, it is kept in localStorage under a key
// of its editor's own. After that it is kept only in sessionStorage, so a shared computer retains nobody's work.
"use strict";

const SAVE_DELAY_MS = 600;
const RETRY_DELAY_MS = 5000;

const generateRandomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Returns whether `draft` was edited from `other`, or from a descendant of it. */
const includesDraft = (draft, other) => (draft.versions[other.editorId] ?? 0) >= (other.versions[other.editorId] ?? 0);

class DraftSynchronizer {
  #editorId = generateRandomId();
  #sequenceNumber = 0;
  #keyPrefix;
  #callbacks;
  #draft;
  #unsavedDrafts = new Map();  // by localStorage key: this editor's, and any that earlier pages left
  #timer;
  #isSaving = false;
  #isStoredLocally = true;

  /**
   * `callbacks` has postDraft(draft), which resolves to the stored draft; showStatus(text, error); and
   * showConflict(storedSource, rejectedSource).
   */
  constructor(keyPrefix, serverDraft, callbacks) {
    this.#keyPrefix = keyPrefix;
    this.#callbacks = callbacks;
    this.#draft = serverDraft;
    // The previous page may have saved a draft after the server rendered this one, so `serverDraft` can be stale.
    this.#adoptIfNewer(JSON.parse(tabStorage.getItem(keyPrefix)));
    for (const key of browserStorage.listKeys()) {
      if (key !== keyPrefix && !key.startsWith(`${keyPrefix}/`)) continue;
      const value = browserStorage.getItem(key);
      if (value === null) continue;
      // Release 0.1.0 stored the bare text under the bare prefix.
      const draft = key === keyPrefix ? { source: value, editorId: "0", versions: { 0: 1 } } : JSON.parse(value);
      this.#unsavedDrafts.set(key, draft);
      this.#adoptIfNewer(draft);
    }
    if (this.#unsavedDrafts.size) this.#scheduleSave(0);
  }

  get source() { return this.#draft.source; }

  /** Whether closing the page now would lose text. */
  get isAtRisk() { return !this.#isStoredLocally && this.#unsavedDrafts.size > 0; }

  /** Records an edit, and schedules its save. */
  updateSource(source) {
    if (source === this.#draft.source) return;
    const versions = { ...this.#draft.versions, [this.#editorId]: ++this.#sequenceNumber };
    this.#draft = { source, editorId: this.#editorId, versions };
    const key = `${this.#keyPrefix}/${this.#editorId}`;
    this.#unsavedDrafts.set(key, this.#draft);
    this.#isStoredLocally = browserStorage.setItem(key, JSON.stringify(this.#draft));
    this.#callbacks.showStatus("");
    this.#scheduleSave(SAVE_DELAY_MS);
  }

  /** Sends the unsaved drafts one at a time, including any that are edited meanwhile. */
  async saveDrafts() {
    if (this.#isSaving) return;
    this.#isSaving = true;
    try {
      while (this.#unsavedDrafts.size) await this.#saveDraft(...this.#selectNextDraft());
      this.#callbacks.showStatus("Saved");
    } catch (error) {
      this.#callbacks.showStatus(this.#isStoredLocally ? "Saved in this browser" : "Not saved", error);
      if (error.status !== 413) this.#scheduleSave(RETRY_DELAY_MS);
    } finally {
      this.#isSaving = false;
    }
  }

  #adoptIfNewer(draft) {
    if (draft && includesDraft(draft, this.#draft)) this.#draft = draft;
  }

  #scheduleSave(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.saveDrafts(), delay);
  }

  /** Returns the [key, draft] to send next. The one in the editor goes first, so that it wins over abandoned ones. */
  #selectNextDraft() {
    const entries = [...this.#unsavedDrafts];
    return entries.find(([, draft]) => draft === this.#draft) ?? entries[0];
  }

  async #saveDraft(key, draft) {
    const isInEditor = draft === this.#draft;
    const isSuperseded = !isInEditor && includesDraft(this.#draft, draft);
    const storedDraft = isSuperseded ? draft : await this.#callbacks.postDraft(draft);
    const isRejected = storedDraft.source !== draft.source.replaceAll("\0", "");
    if (isInEditor && !isRejected) {
      // The stored version differs from the one sent if another editor saved the same text first.
      const versions = this.#draft.versions, { editorId } = storedDraft;
      versions[editorId] = Math.max(versions[editorId] ?? 0, storedDraft.versions[editorId]);
      tabStorage.setItem(this.#keyPrefix, JSON.stringify(draft));
    }
    if (this.#unsavedDrafts.get(key) !== draft) return;  // edited during the request; the newer text is sent next
    this.#unsavedDrafts.delete(key);
    // Another open tab may own the key, and may have written a newer draft to it.
    const value = browserStorage.getItem(key);
    if (key === this.#keyPrefix || (value && JSON.parse(value).source === draft.source)) browserStorage.setItem(key, null);
    if (isRejected) this.#handleConflict(draft, storedDraft);
  }

  /** Loads the stored draft, unless the editor has unsaved text of its own, and reports the rejected one. */
  #handleConflict(rejectedDraft, storedDraft) {
    if (![...this.#unsavedDrafts.values()].includes(this.#draft)) {
      this.#draft = storedDraft;
      tabStorage.setItem(this.#keyPrefix, null);
    }
    this.#callbacks.showConflict(this.#draft.source, rejectedDraft.source);
  }
}
