// The log, and a prompt in any mod's state.

import { fill, liveList, make, part, setText } from "./dom.js";
import { ask, game, isInSight, keepDoing } from "./game.js";

/** @import { Mod } from "./mods.js" */

const MOST_LINES = 3000;
const LONGEST_LINE = 100000;

const log = part("log", HTMLDivElement);
const filter = part("log-filter", HTMLInputElement);
const code = part("code", HTMLTextAreaElement);
const stateChoice = part("console-mod", HTMLSelectElement);
const completions = part("completions", HTMLParagraphElement);

/** @type {string[]} */
const typed = [];
let recalled = 0;
let followsEnd = true;

/** @param {Element} line */
function applyFilter(line) {
    if (line instanceof HTMLElement) {
        line.hidden = !line.textContent?.toLowerCase().includes(filter.value.toLowerCase());
    }
}

/**
 * @param {string[]} texts
 * @param {string} [className] by default each line's own severity
 */
function append(texts, className) {
    for (const text of texts) {
        const severity = text.startsWith("ERROR ") ? "error" : text.startsWith("WARNING ") ? "warning" : "";
        const shown = text.length > LONGEST_LINE ? text.slice(0, LONGEST_LINE) + "…" : text;
        applyFilter(log.appendChild(make("div", { className: className ?? severity }, shown)));
    }
    while (log.childElementCount > MOST_LINES) {
        log.firstElementChild?.remove();
    }
    if (followsEnd && texts.length > 0) {
        log.scrollTop = log.scrollHeight;
    }
}

/** @param {string} text */
function setCode(text) {
    code.value = text;
    code.rows = Math.min(12, text.split("\n").length);
}

async function run() {
    const text = code.value;
    const echo = make("div", { className: "typed" }, "> " + text);
    followsEnd = true;
    log.append(echo);
    setCode("");
    try {
        const outcome = await ask("evaluate", { mod: stateChoice.value || undefined, code: text });
        if (outcome.is_unfinished) {
            echo.remove();
            setCode(text + "\n" + code.value);
            return;
        }
        append(outcome.passed ? (outcome.text === undefined ? [] : [outcome.text]) : [outcome.problem], outcome.passed ? "" : "error");
    } catch (problem) {
        append([/** @type {Error} */ (problem).message], "error");
    }
    recalled = typed.push(text);
    log.scrollTop = log.scrollHeight;
    game.dispatchEvent(new Event("logged"));
}

/** @param {string} word the one before the cursor */
async function complete(word) {
    const [before, end] = [code.value, code.selectionStart];
    /** @type {string[]} */
    const found = await ask("complete", { mod: stateChoice.value || undefined, word }).catch(() => []);
    let common = found[0] ?? word;
    while (!found.every((other) => other.startsWith(common))) {
        common = common.slice(0, -1);
    }
    if (code.value === before && common.length >= word.length) {
        code.setRangeText(common, end - word.length, end, "end");
    }
    completions.hidden = found.length === 1;
    setText(completions, found.map((whole) => whole.split(/[.:]/).pop()).join("  ") || "Nothing completes this.");
}

code.addEventListener("keydown", (event) => {
    const word = /[\w.:]*$/.exec(code.value.slice(Math.max(0, code.selectionStart - 200), code.selectionStart))?.[0];
    const isAtEdge = !(event.key === "ArrowUp" ? code.value.slice(0, code.selectionStart) : code.value.slice(code.selectionEnd))
        .includes("\n");
    completions.hidden = true;
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
        code.value.trim() && run();
    } else if (event.key === "Tab" && !event.shiftKey && word) {
        complete(word);
    } else if ((event.key === "ArrowUp" || event.key === "ArrowDown") && isAtEdge && (code.value === "" || code.value === typed[recalled])) {
        recalled = Math.max(0, Math.min(typed.length, recalled + (event.key === "ArrowUp" ? -1 : 1)));
        setCode(typed[recalled] ?? "");
    } else {
        return;
    }
    event.preventDefault();
});
code.addEventListener("input", () => (code.rows = Math.min(12, code.value.split("\n").length)));

log.addEventListener("scroll", () => (followsEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 30));
new ResizeObserver(() => followsEnd && (log.scrollTop = log.scrollHeight)).observe(log);
filter.addEventListener("input", () => [...log.children].forEach(applyFilter));
part("clear-log", HTMLButtonElement).addEventListener("click", () => fill(log));
game.addEventListener("lines", (event) => event instanceof CustomEvent && append(event.detail));
game.addEventListener("restart", () => log.firstChild && append(["The game has started again."], "faint"));

const showStates = liveList(stateChoice, (/** @type {string} */ name) => name,
    (name) => ({ element: make("option", { value: name }, name || "Console") }));
showStates([""]);

keepDoing(1000, () => isInSight(part("console-view", HTMLElement)), async () => {
    /** @type {Mod[] | undefined} */
    const mods = await ask("mods").catch(() => undefined);
    // The chosen one stays while its mod is off, so that no line goes to another state unawares.
    mods && showStates(["", ...mods.filter((mod) => mod.loaded || mod.name === stateChoice.value).map((mod) => mod.name)]);
});
