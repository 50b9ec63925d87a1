// The server draws every page. This script logs in, fetches pages with the session's
// proof (see login.go), and keeps the live ones fresh.
"use strict";

const refreshPause = 1500;
let timer;
let latest = 0; // numbers the fetches, so that a slow one cannot undo a later
let shown = "";

function call(url, options) {
  return fetch(url, { ...options, headers: { "X-Howdah-Proof": localStorage.getItem("proof") ?? "" } });
}

// Whoever is selecting text, filling in a form or moving by keyboard must not lose their place.
function isBusy() {
  return document.hidden || !getSelection().isCollapsed || document.activeElement.matches("input, select, :focus-visible") ||
    document.querySelector("form :active");
}

function refreshLater(pause) {
  clearTimeout(timer);
  timer = setTimeout(() => (isBusy() ? refreshLater(refreshPause) : load()), pause);
}

async function load() {
  clearTimeout(timer);
  const turn = ++latest;
  const began = performance.now();
  let response, text;
  try {
    response = await call(location.pathname + location.search);
    text = await response.text();
  } catch {
    document.body.classList.add("cut-off");
    return refreshLater(refreshPause);
  }
  if (turn !== latest) return;
  document.body.classList.remove("cut-off");
  if (response.status === 401) localStorage.removeItem("proof");
  if (text !== shown) {
    shown = text;
    response.headers.get("Content-Type")?.startsWith("text/html") ? showPage(text) : showText(text);
  }
  // A page that is slow to make is asked for less often.
  if ("live" in document.body.dataset) refreshLater(refreshPause + Math.min(5 * (performance.now() - began), 5000));
}

function showPage(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const when = { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" };
  for (const time of page.querySelectorAll("time")) time.textContent = new Date(time.dateTime).toLocaleString(undefined, when);
  page.querySelector("noscript")?.remove();

  // A log follows its end, unless the reader has scrolled away from there.
  const places = new Map();
  for (const log of document.querySelectorAll(".log")) {
    if (log.scrollTop + log.clientHeight < log.scrollHeight - 4) places.set(log.id, log.scrollTop);
  }
  page.body.classList.add("ready");
  document.title = page.title;
  document.body = page.body;
  const asked = new URLSearchParams(location.search);
  for (const log of document.querySelectorAll(".log")) log.scrollTop = places.get(log.id) ?? (asked.has(log.id) ? 0 : log.scrollHeight);
}

function showText(text) {
  const pre = document.createElement("pre");
  pre.textContent = text;
  document.title = location.pathname;
  document.querySelector("main").replaceChildren(pre);
  document.body.classList.add("ready");
  delete document.body.dataset.live;
}

async function go(url) {
  const samePage = url.pathname === location.pathname;
  history.pushState(null, "", url);
  await load();
  if (!samePage) scrollTo(0, 0);
}

async function post(form) {
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  try {
    const response = await call(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)) });
    if (!response.ok && response.status !== 401) alert((await response.json()).error);
  } catch (error) {
    alert(`The JobTracker did not answer: ${error.message}`);
  }
  await load();
}

async function start() {
  const ticket = new URLSearchParams(location.hash.slice(1)).get("login");
  let refusal;
  if (ticket) {
    history.replaceState(null, "", location.pathname + location.search);
    const response = await fetch("/login", { method: "POST", body: new URLSearchParams({ ticket }) });
    const answer = await response.text();
    response.ok ? localStorage.setItem("proof", answer) : (refusal = answer);
  }
  await load();
  if (refusal) document.getElementById("refusal")?.replaceChildren(refusal);
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(new URL(link.getAttribute("href"), location));
});

addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.method === "post") return post(form);
  const filled = [...new FormData(form)].filter(([, value]) => value);
  go(new URL("?" + new URLSearchParams(filled), location));
});

addEventListener("change", ({ target }) => {
  if (target.matches("select") && target.form.method === "get") target.form.requestSubmit();
});

addEventListener("popstate", start); // which a login link also causes, in a tab that is open
addEventListener("storage", load); // another tab has logged in or out
start();
