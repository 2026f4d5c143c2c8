// Shows the view that the address names, and refreshes it every second.

const [view, problem, signOut] = ["view", "problem", "sign-out"].map((id) => document.getElementById(id));
let current = null;

function complain(error) {
  if (error instanceof SignInNeeded) return askForKey(localStorage.getItem(KEY) && "This link has been revoked, or is incomplete. Ask for a new one.");
  [problem.textContent, problem.hidden] = [error.message, false];
}

function forgetKey() {
  rights = null;
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY);
}

function askForKey(why) {
  [current, problem.hidden, problem.textContent, signOut.hidden] = [null, !why, why, true];
  forgetKey();
  const key = field("API key", { name: "key", type: "password", required: true, autocomplete: "current-password" });
  async function signIn(data) {
    sessionStorage.setItem(KEY, data.get("key").trim());
    rights = await get("access");
    route();
  }
  redraw(view, el("div", { class: "sign-in" }, card("Sign in", form("Sign in", key, signIn), el("p", { class: "quiet" }, "No key? Ask whoever runs these checks for a link to your site."))));
  key.lastChild.focus();
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // a mistyped address, with a stray "%"
  }
}

// The function of the view that the address names. Called with its root, it returns the function that refreshes it.
function viewOf(section, name) {
  const forAll = name ? { sites: siteView, jobs: jobView } : {};
  const forTheOwner = name ? { edit: editSiteView } : { jobs: jobsView, new: newSiteView };
  return new Map(Object.entries({ ...forAll, ...(rights.may_change && forTheOwner) })).get(section) ?? sitesView;
}

async function route() {
  const [, section = "", name = ""] = /^#\/(\w+)(?:\/([^/]+))?$/.exec(location.hash) ?? [];
  if (section === "share") {
    forgetKey();
    localStorage.setItem(KEY, name);
    return location.replace("#/"); // takes the key out of the address bar
  }
  // Each view has a root of its own, so that a late answer to the last view can't draw over this one.
  const root = el("div");
  view.replaceChildren(root);
  let refreshView = null;
  async function refresh() {
    rights ??= await get("access");
    for (const each of document.querySelectorAll("nav .for-the-owner")) each.hidden = !rights.may_change;
    refreshView ??= viewOf(section, name)(root, decoded(name));
    return refreshView();
  }
  [current, problem.hidden, signOut.hidden] = [refresh, true, !storedKey()];
  for (const anchor of document.querySelectorAll("nav a")) anchor.ariaCurrent = anchor.hash === (section === "jobs" ? "#/jobs" : "#/") ? "page" : null;
  let hasFailed = false;
  while (current === refresh) {
    let next = null;
    try {
      if ((next = await refresh()) === "stop") return;
      if (hasFailed) [hasFailed, problem.hidden] = [false, true];
    } catch (error) {
      hasFailed = true;
      if (current === refresh) complain(error);
    }
    if (next !== "at once") await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

signOut.addEventListener("click", () => askForKey(null));
window.addEventListener("hashchange", route);
route();
