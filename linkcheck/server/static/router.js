// Shows the view that the address names, and refreshes it every second.

const [view, problem, signOut] = ["view", "problem", "sign-out"].map((id) => document.getElementById(id));
let current = null;

function complain(error) {
  if (error instanceof SignInNeeded) return askForKey();
  [problem.textContent, problem.hidden] = [error.message, false];
}

function askForKey() {
  [current, problem.hidden, signOut.hidden] = [null, true, true];
  sessionStorage.removeItem(KEY);
  const key = field("API key", { name: "key", type: "password", required: true, autocomplete: "current-password" });
  async function signIn(data) {
    sessionStorage.setItem(KEY, data.get("key").trim());
    await get("fleet");
    route();
  }
  redraw(view, el("div", { class: "sign-in" }, card("Sign in", form("Sign in", key, signIn))));
  key.lastChild.focus();
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // a mistyped address, with a stray "%"
  }
}

async function route() {
  const [, section = "", id] = /^#\/(jobs|schedules)(?:\/([^/]+))?$/.exec(location.hash) ?? [];
  // Each view has a root of its own, so that a late answer to the last view can't draw over this one.
  const root = el("div");
  view.replaceChildren(root);
  const refresh = id ? jobView(root, decoded(id)) : section === "schedules" ? schedulesView(root) : homeView(root);
  [current, problem.hidden, signOut.hidden] = [refresh, true, !sessionStorage.getItem(KEY)];
  for (const anchor of document.querySelectorAll("nav a")) anchor.ariaCurrent = anchor.hash === (section === "schedules" ? "#/schedules" : "#/") ? "page" : null;
  let hasFailed = false;
  while (current === refresh) {
    try {
      if ((await refresh()) === "stop") return;
      if (hasFailed) [hasFailed, problem.hidden] = [false, true];
    } catch (error) {
      hasFailed = true;
      if (current === refresh) complain(error);
    }
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

signOut.addEventListener("click", askForKey);
window.addEventListener("hashchange", route);
route();
