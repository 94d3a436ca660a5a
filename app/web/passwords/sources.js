// The word lists, texts and corpora that the key's app can draw from.

import { call, inPath, send } from "../api.js";
import { counted } from "../format.js";

/** @typedef {{id: string, name: string, detail: string, description?: string}} Source */
/** @typedef {{reason: string, count: number, lines: number[]}} Dropped */

const LONGEST_NAME = 200;

/** One kind of source. */
export class Shelf {
  /** @type {Source[]} */
  builtIn = [];
  /** @type {Source[]} */
  uploads = [];

  /** @param {{path: string, unit: string}} [uploading] Where files go, and what is counted in one. */
  constructor(uploading) {
    this.uploading = uploading;
  }

  /** @param {{id: string, name: string | null, size: number, created_at: string}} upload */
  add({ id, name, size, created_at: createdAt }) {
    const detail = counted(size, this.uploading?.unit ?? "");
    this.uploads.push({ id, name: name || `Upload of ${createdAt.slice(0, 10)}`, detail });
  }

  /**
   * @param {File} file
   * @param {string} [charset]
   * @returns {Promise<{id: string, report: string}>}
   */
  async upload(file, charset) {
    const name = [...file.name.replace(/\p{Cc}/gu, " ")].slice(0, LONGEST_NAME).join("");
    const path = `${this.uploading?.path}?${new URLSearchParams({ name })}`;
    const upload = await call("POST", path, { text: file, charset });
    this.add(upload);
    return { id: upload.id, report: readingReport(upload, this.uploading?.unit ?? "") };
  }

  /** @param {string} id */
  async remove(id) {
    await send("DELETE", `${this.uploading?.path}/${inPath(id)}`);
    this.uploads = this.uploads.filter((upload) => upload.id !== id);
  }
}

export const WORD_LISTS = new Shelf({ path: "v1/wordlists", unit: "word" });
export const TEXTS = new Shelf({ path: "v1/texts", unit: "sentence" });
export const CORPORA = new Shelf();

/**
 * "Read 3 words. Left out: duplicate (line 4)."
 * @param {{size: number, dropped: Dropped[]}} reading
 * @param {string} unit
 */
export function readingReport({ size, dropped }, unit) {
  const reasons = dropped.map(({ reason, count, lines }) => {
    const more = count > lines.length ? `, ${count.toLocaleString("en")} in all` : "";
    return `${reason} (line${lines.length === 1 ? "" : "s"} ${lines.join(", ")}${more})`;
  });
  return `Read ${counted(size, unit)}.${reasons.length ? ` Left out: ${reasons.join("; ")}.` : ""}`;
}

/** @param {AbortSignal} signal */
export async function loadSources(signal) {
  const [{ builtin, wordlists }, { texts }, { corpora }] = await Promise.all(
    ["v1/wordlists", "v1/texts", "v1/corpora"].map((path) => call("GET", path, { signal })),
  );
  WORD_LISTS.builtIn = builtin.map((/** @type {Source & {size: number}} */ list) => ({
    id: list.id,
    name: list.id,
    detail: counted(list.size, "word"),
    description: list.description,
  }));
  CORPORA.builtIn = corpora.map((/** @type {{name: string, available: boolean}} */ corpus) => ({
    id: corpus.name,
    name: corpus.name,
    detail: corpus.available ? "installed" : "not installed",
  }));
  WORD_LISTS.uploads = [];
  TEXTS.uploads = [];
  for (const upload of wordlists) WORD_LISTS.add(upload);
  for (const upload of texts) TEXTS.add(upload);
}

/**
 * The text, with each upload's name in place of its id.
 * @param {string} text
 */
export function withUploadNames(text) {
  const uploads = [...WORD_LISTS.uploads, ...TEXTS.uploads];
  return text.replace(/\w+/g, (word) => uploads.find(({ id }) => id === word)?.name ?? word);
}
