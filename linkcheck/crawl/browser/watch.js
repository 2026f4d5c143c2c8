// Runs in every page before the page's own scripts. It tells when the page has settled, and reads it.
(() => {
  const [QUIET, LONGEST_WAIT, LONGEST_TIMER] = [80, 600, 5000]; // milliseconds
  const { setTimeout: startTimer, clearTimeout: stopTimer } = window;
  const timers = new Set();
  let changedAt = performance.now();

  window.open = () => null;
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport", "SharedWorker"]) delete window[name];

  // Style sheets are answered empty, which would fail the hash of a lazy chunk's.
  Object.defineProperty(HTMLLinkElement.prototype, "integrity", { get: () => "", set() {} });

  window.setTimeout = (callback, delay, ...rest) => {
    if (typeof callback !== "function" || delay > LONGEST_TIMER) return startTimer(callback, delay, ...rest);
    const id = startTimer(() => {
      timers.delete(id);
      callback(...rest);
    }, delay);
    timers.add(id);
    return id;
  };
  window.clearTimeout = (id) => {
    timers.delete(id);
    stopTimer(id);
  };
  new MutationObserver(() => (changedAt = performance.now())).observe(document, { childList: true, characterData: true, subtree: true });

  // With the content of shadow roots in its place, and without what a browser that runs scripts does not show.
  function flattened(node, inert) {
    const copy = inert.importNode(node, false);
    const isData = node.nodeName === "SCRIPT" && ["application/ld+json", "importmap"].includes(node.type);
    if (!isData && ["SCRIPT", "NOSCRIPT"].includes(node.nodeName)) return copy;
    for (const child of [...(node.shadowRoot?.childNodes ?? []), ...node.childNodes]) copy.appendChild(flattened(child, inert));
    return copy;
  }

  async function quiet() {
    const began = (changedAt = performance.now());
    const isQuiet = () => performance.now() - changedAt >= QUIET;
    while (!isQuiet() && performance.now() - began < LONGEST_WAIT) await new Promise((resolve) => startTimer(resolve, QUIET / 2));
    const length = document.body?.innerText.length ?? 0;
    return { isBusy: !isQuiet() || document.readyState === "loading", hasTimers: timers.size > 0, length };
  }

  function read(most) {
    const inert = document.implementation.createHTMLDocument("");
    return { url: location.href, html: flattened(document.documentElement, inert).outerHTML.slice(0, most) };
  }

  Object.defineProperty(window, "__linkcheck", { value: Object.freeze({ quiet, read }) });
})();
