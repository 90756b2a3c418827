// The views, the keys that choose one, and the connection to the game.

import "./console.js";
import "./mods.js";
import "./object_view.js";
import "./profiler.js";
import "./search.js";
import "./tracer.js";
import { part, setText, showProblem } from "./dom.js";
import { ask, game, GameError, keepDoing } from "./game.js";
import { currentPlace } from "./links.js";

const tabs = [...document.querySelectorAll("nav a")].filter((tab) => tab instanceof HTMLAnchorElement);
const connection = part("connection", HTMLSpanElement);
const banner = part("banner", HTMLParagraphElement);

function showView() {
    const chosen = tabs.find((tab) => tab.dataset.view === currentPlace().view) ?? tabs[0];
    for (const tab of tabs) {
        part(`${tab.dataset.view}-view`, HTMLElement).hidden = tab !== chosen;
        tab.ariaCurrent = tab === chosen ? "page" : null;
    }
    if (chosen === tabs[0] && location.hash.startsWith("#objects")) {
        chosen.href = location.hash; // coming back shows the same object
    } else if (chosen.dataset.view === "console") {
        part("code", HTMLTextAreaElement).focus();
    }
}

addEventListener("hashchange", showView);
showView();

addEventListener("keydown", (event) => {
    const target = event.target;
    const isTyping = target instanceof HTMLElement && target.matches("textarea, select, input:not([type=checkbox])");
    if (event.key === "Escape" && isTyping) {
        target.blur();
    } else if (isTyping || event.ctrlKey || event.metaKey || event.altKey) {
        return;
    } else if (/^[1-5]$/.test(event.key)) {
        event.preventDefault();
        tabs[Number(event.key) - 1].click();
    } else if (event.key === "/") {
        event.preventDefault();
        tabs[0].click();
        showView();
        part("search", HTMLInputElement).select();
        part("search", HTMLInputElement).focus();
    }
});

let session = "";
let lastLine = 0;

const followLog = keepDoing(300, () => true, async () => {
    try {
        const log = await ask("log", { after: lastLine });
        const hasRestarted = session !== "" && log.session !== session;
        const wasAway = !banner.hidden && session === "";
        session = log.session;
        lastLine = hasRestarted ? 0 : log.last;
        showProblem(banner);
        setText(connection, "Connected");
        connection.classList.add("online");
        if (hasRestarted || wasAway) {
            game.dispatchEvent(new Event("restart"));
        }
        if (!hasRestarted) {
            game.dispatchEvent(new CustomEvent("lines", { detail: log.lines }));
        }
        if (lastLine < log.newest) {
            followLog();
        }
    } catch (problem) {
        const isGone = problem instanceof GameError && problem.isOffline;
        showProblem(banner, problem);
        setText(connection, isGone ? "Waiting for the game" : "The game is busy");
        connection.classList.remove("online");
    }
});
game.addEventListener("logged", followLog);
