import { connect } from "/play/sdk/playhall.js";

const $ = (id) => document.getElementById(id);
const enter = (code) => location.assign(`/play/r/${encodeURIComponent(code.trim())}`);

function post(path, body) {
  const headers = { "content-type": "application/json" };
  return fetch(path, { method: "POST", headers, body: JSON.stringify(body) });
}

async function show() {
  const me = await (await fetch("/api/me")).json();
  const invited = new URLSearchParams(location.search).get("join");
  if (me && invited) return location.replace(`/play/r/${encodeURIComponent(invited)}`);
  $("problem").textContent = "";
  $("login").hidden = Boolean(me);
  $("home").hidden = !me;
  $("greeting").textContent = `Hello, ${me?.name}`;
  for (const line of document.querySelectorAll("[data-unlock]")) {
    const earned = me?.unlocks.includes(line.dataset.unlock);
    line.dataset.text ??= line.textContent;
    line.textContent = `${earned ? "Unlocked" : "Locked"}: ${line.dataset.text}`;
    line.className = earned ? "good" : "muted";
  }
}

$("login").onsubmit = async (event) => {
  event.preventDefault();
  const response = await post("/api/login", Object.fromEntries(new FormData(event.target)));
  if (response.ok) show();
  else $("problem").textContent = (await response.json()).detail;
};

$("logout").onclick = () => post("/api/logout", {}).then(show);

$("join").onsubmit = (event) => {
  event.preventDefault();
  enter(new FormData(event.target).get("code"));
};

$("host").onclick = async () => {
  const client = connect({ storage: false });
  try {
    const { code } = await client.request("create", { game: "quiz", screen: true, private: true });
    enter(code);
  } catch (refusal) {
    if (refusal.code === "already_seated") enter(client.room.code);
    else $("problem").textContent = refusal.message;
  }
};

show();
