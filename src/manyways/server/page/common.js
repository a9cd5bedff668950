// What the page's parts share: elements, the browser's storage and the server.

export const element = (id) => document.getElementById(id);

// Lists of children are flattened, and those that are null, undefined or false are left out.
export const shown = (children) => children.flat(Infinity).filter((child) => (child ?? false) !== false);

export function make(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...shown(children));
  return made;
}

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// `kind` is localStorage or sessionStorage. A browser may forbid either.
export function recall(kind, name) {
  try {
    return JSON.parse(window[kind].getItem(`manyways-1-${name}`));
  } catch {
    return null;
  }
}

export function remember(kind, name, value) {
  try {
    window[kind].setItem(`manyways-1-${name}`, JSON.stringify(value));
  } catch {
    // The page still asks before it is left with unsaved corrections.
  }
}

export async function call(route, fields, signal) {
  const key = element("key").value.trim();
  let body = fields && JSON.stringify({ ...fields, api_key: key });
  if (fields?.file) {
    body = new FormData();
    for (const entry of Object.entries({ ...fields, api_key: key })) body.append(...entry);
  }
  const response = await fetch(route, { method: body ? "POST" : "GET", body, signal }).catch(() => {
    throw new Error("The server cannot be reached. Is it still running?");
  });
  const reply = await response.json().catch(() => ({}));
  if (reply.error?.startsWith("Invalid API key")) {
    throw new Error(key ? "That is not this server's key. Check it above." : "Enter this server's key above.");
  }
  if (!response.ok) throw new Error(reply.error ?? `The server answered ${response.status}.`);
  return reply;
}
