// Which functions fire.

import { counted, fill, liveList, make, part, setText, showProblem } from "./dom.js";
import { hookButton } from "./functions.js";
import { ask, isInSight, keepDoing } from "./game.js";
import { anchorTo, currentPlace } from "./links.js";

/** @import { Link } from "./game.js" */
/** @typedef {{ func: string, count: number, definition?: Link }} Count */
/** @typedef {{ number: number, frame: number, func: string, object_name: string, object?: Link, arguments: string }} Call */

const view = part("tracer-view", HTMLElement);
const form = part("trace-form", HTMLFormElement);
const state = part("trace-state", HTMLParagraphElement);
const problem = part("trace-problem", HTMLParagraphElement);
const controls = [...form.querySelectorAll("button")].filter((button) => button.value);
const counts = part("trace-counts", HTMLTableSectionElement);

/** @type {Map<string, number>} the order of the rows, which stays while the user points at one */
let places = new Map();

/**
 * @param {string} request
 * @param {object} details
 */
async function change(request, details) {
    try {
        await ask(request, details);
        showProblem(problem);
    } catch (error) {
        showProblem(problem, error);
    }
    refresh();
}

/** @param {string} path */
function shortName(path) {
    return path.slice(path.lastIndexOf("/") + 1).replace(/^[^.]*\./, "");
}

const showCounts = liveList(counts, (/** @type {Count} */ entry) => entry.func, ({ func, definition }) => {
    const count = make("td", { className: "number" });
    const hide = make("button", { className: "small", onclick: () => change("change_trace", { action: "hide", name: func }) }, "Hide");
    const element = make("tr", {}, count, make("td", {}, definition ? anchorTo(definition, shortName(func)) : shortName(func)),
        make("td", { className: "actions" }, definition && hookButton(definition), hide));
    return { element, update: (entry) => setText(count, entry.count.toLocaleString("en")) };
});

/** @param {Call} call */
function lineFor(call) {
    return make("tr", {}, make("td", { className: "number faint" }, String(call.frame)),
        make("td", {}, call.object ? anchorTo(call.object) : call.object_name),
        make("td", { className: "code" }, `${call.func.split(/[.:]/).pop()}(${call.arguments})`));
}

/** @param {{ state: string, fired: number, hidden: number, functions: number }} trace */
function summaryOf(trace) {
    if (trace.state === "none") {
        return "To find what fires when you do something: Start, wait a moment, Hide these, and then do it in the game.";
    }
    const fired = trace.fired === 0 ? `Nothing ${trace.hidden > 0 ? "new " : ""}has fired` : `${trace.fired} fired`;
    return `${trace.state === "stopped" ? "Stopped" : "Tracing"} ${counted(trace.functions, "function")}. `
        + `${fired}${trace.hidden > 0 ? `, and ${trace.hidden} hidden` : ""}.`;
}

const refresh = keepDoing(300, () => isInSight(view), async () => {
    const trace = await ask("read_trace").catch(() => undefined);
    if (!trace) {
        return;
    }
    /** @type {Count[]} */
    const fired = trace.counts ?? [];
    if (counts.matches(":hover")) {
        fired.sort((a, b) => (places.get(a.func) ?? places.size) - (places.get(b.func) ?? places.size));
    }
    places = new Map(fired.map((entry, index) => [entry.func, index]));
    setText(state, summaryOf(trace));
    showCounts(fired);
    const calls = part("trace-calls", HTMLTableSectionElement);
    if (!calls.matches(":hover, :focus-within")) {
        fill(calls, ...(trace.calls ?? []).reverse().map(lineFor));
    }
    for (const button of controls) {
        button.disabled = trace.state === "none" || (button.value === "stop" && trace.state === "stopped");
    }
});

form.addEventListener("submit", (event) => {
    const typed = new FormData(form);
    const filters = ["name", "class", "object"].map((key) => [key, String(typed.get(key)).trim() || undefined]);
    event.preventDefault();
    change("start_trace", { ...Object.fromEntries(filters), arguments: typed.has("arguments") });
});

for (const button of controls) {
    button.addEventListener("click", () => change("change_trace", { action: button.value }));
}

// A link fills the form in, and leaves the start to the user.
function takeFiltersFromAddress() {
    const { view: name, options } = currentPlace();
    for (const input of name === "tracer" && options.size > 0 ? form.querySelectorAll("input") : []) {
        input.value = input.type === "checkbox" ? input.value : options.get(input.name) ?? "";
    }
}

addEventListener("pagehide", () => navigator.sendBeacon("game", '{"do":"change_trace","with":{"action":"stop"}}'));
addEventListener("hashchange", takeFiltersFromAddress);
takeFiltersFromAddress();
