// Calls to the API. The key goes in a header and never in a cookie, so no other page can make the browser send it.

const KEY = "linkcheck-key";

// A shared link's key outlives the tab, so that the links in messages open too. The server's own key does not.
const storedKey = () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
let rights = null; // what the key may do

class SignInNeeded extends Error {}

// Header values are byte strings, which the server compares as UTF-8.
const asHeader = (text) => String.fromCharCode(...new TextEncoder().encode(text));

async function request(path, { method = "GET", json, body } = {}) {
  const key = storedKey();
  const headers = { ...(key && { Authorization: `Bearer ${asHeader(key)}` }), ...(json && { "Content-Type": "application/json" }) };
  const response = await fetch(`api/v1/${path}`, { method, headers, body: json ? JSON.stringify(json) : body }).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (response.status === 401) throw new SignInNeeded("That key is wrong.");
  if (response.ok) return response;
  const { detail = `The server answers ${response.status}.` } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail), { status: response.status });
}

const get = async (path) => (await request(path)).json();
const post = async (path, details) => (await request(path, { method: "POST", ...details })).json();

async function download(path) {
  const response = await request(path);
  const name = decodeURIComponent(/filename="(.*)"/.exec(response.headers.get("Content-Disposition"))[1]);
  const href = URL.createObjectURL(await response.blob());
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
