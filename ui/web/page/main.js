/** The page draws what the computer sends, and passes input on. */

import { byId, themed, whenChanged } from "./dom.js";
import { connect, isConnected, onConnection, onState, send } from "./link.js";
import { fitRoom, hideMusic, room, showMusic } from "./music.js";
import { turnedTo } from "./stand/alone.js";
import { fitScreen, wantsFullScreen } from "./stand/screen.js";
import { showBar } from "./views/bar.js";
import { hideLibrary, showLibrary } from "./views/library.js";
import { showNotice } from "./views/notices.js";
import { showPanel } from "./views/panel.js";
import "./pencil/bar.js";
import "./pencil/pen.js";
import "./stand/input.js";
import "./transfers.js";

const SETTLING = 120; // milliseconds for which a new size must hold

const showLook = whenChanged((/** @type {string} */ title, /** @type {boolean} */ night) => {
  document.title = title;
  document.documentElement.classList.toggle("night", night);
  document.querySelector("meta[name=theme-color]")?.setAttribute("content", themed("desk"));
});

let lastLink = "";

onState(({ snapshot, edition, link }, glide) => {
  lastLink = link;
  const { scene, night } = snapshot;
  showLook(snapshot.title, night);
  if (scene.kind === "LibrarySnapshot") {
    hideMusic();
    showLibrary(scene, night);
  } else {
    hideLibrary();
    showMusic(snapshot, scene.music, edition, glide);
  }
  showBar(scene);
  showNotice("notice" in scene ? scene.notice : ("pencil" in scene && scene.pencil?.notice) || "");
  showPanel(snapshot.panel, night);
  byId("scene").inert = snapshot.panel !== null;
  fitScreen(snapshot);
});

let told = ""; // the size that the computer knows
let settling = 0;

function tellSize() {
  if (!isConnected()) return; // the old layout is shrunk to fit meanwhile
  const size = fitRoom();
  if (JSON.stringify(size) !== told && send({ kind: "room", ...size })) told = JSON.stringify(size);
}

function greeting() {
  const size = fitRoom();
  told = JSON.stringify(size);
  return { kind: "room", ...size, full_screen: wantsFullScreen(), replaces: lastLink, ...turnedTo() };
}

new ResizeObserver(() => {
  clearTimeout(settling);
  settling = setTimeout(tellSize, SETTLING);
}).observe(room);

onConnection((connected) => {
  byId("library").inert = !connected;
  if (connected) tellSize();
  else byId("scene").inert = false;
});

connect(greeting);
