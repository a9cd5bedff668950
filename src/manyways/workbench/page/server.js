// Requests to the workbench's server. A failure is an Error with a message for the user.

import { make } from "../page/common.js";
import { t } from "./words.js";

async function ask(url, options) {
  const response = await fetch(url, { cache: "no-store", ...options }).catch(() => {
    throw new Error(t("error_unreachable"));
  });
  if (response.ok) return response;
  const reply = await response.json().catch(() => ({}));
  const message = reply.key ? t(reply.key, reply.values) : reply.error ?? t("error_unreachable");
  throw Object.assign(new Error(message), { key: reply.key, values: reply.values });
}

export function serverAt(root) {
  const url = (route, query = {}) => `${root}${route}?${new URLSearchParams(query)}`;
  return {
    get: async (route, query) => (await ask(url(route, query))).json(),

    async post(route, fields = {}) {
      const headers = { "Content-Type": "application/json" };
      return (await ask(url(route), { method: "POST", headers, body: JSON.stringify(fields) })).json();
    },

    async upload(route, files, limits, query) {
      const [body, bytes] = [new FormData(), files.reduce((sum, file) => sum + file.size, 0)];
      if (bytes > limits.upload_bytes || files.length > limits.upload_files) {
        throw new Error(t("error_upload_limit", { megabytes: limits.upload_bytes >> 20, files: limits.upload_files }));
      }
      for (const file of files) body.append("files", file, file.place ?? file.name);
      return (await ask(url(`${route}/upload`, query), { method: "POST", body })).json();
    },

    // Fetched first, so that a refusal is shown on the page and not saved as the file.
    async download(route, query) {
      const response = await ask(url(route, query));
      const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''").pop());
      const href = URL.createObjectURL(await response.blob());
      make("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    },
  };
}

export const server = serverAt("api");
