// The search for objects and types.

import { counted, fill, make, part, setText } from "./dom.js";
import { ask, game } from "./game.js";
import { addressOf, linkedObject } from "./links.js";

/** @import { Link } from "./game.js" */

const input = part("search", HTMLInputElement);
const kind = part("search-kind", HTMLSelectElement);
const state = part("search-state", HTMLParagraphElement);
const hits = part("hits", HTMLUListElement);

/** @type {Link | undefined} */
let ofClass;
/** @type {Promise<void> | undefined} */
let running;
let isOutdated = false;

/** @param {Link} hit */
function entryFor(hit) {
    const name = make("span", {}, hit.name, " ", make("span", { className: "tag" }, hit.class));
    return make("li", {}, make("a", { href: addressOf(hit), title: hit.path }, name,
        make("span", { className: "faint" }, hit.path)));
}

function markShownObject() {
    for (const anchor of hits.querySelectorAll("a")) {
        anchor.ariaCurrent = anchor.title === linkedObject()?.path ? "true" : null;
    }
}

async function searchOnce() {
    if (!input.value.trim() && !ofClass) {
        fill(hits);
        setText(state, "Type a part of a name, such as “drone” or “actor tick”.");
        return;
    }
    try {
        const found = await ask("search", { text: input.value, kind: kind.value, class: ofClass });
        const amount = counted(found.total, ofClass ? "instance" : "result") + (ofClass ? ` of ${ofClass.name}` : "");
        fill(hits, ...found.hits.map(entryFor));
        markShownObject();
        setText(state, found.total === 0 ? (ofClass ? `No instance of ${ofClass.name} matches.` : "Nothing matches.")
            : found.total > found.hits.length ? `The best ${found.hits.length} of ${amount}` : amount);
    } catch (problem) {
        fill(hits);
        setText(state, /** @type {Error} */ (problem).message);
    }
}

// What is typed meanwhile waits, so the game never works on more than one search.
function search() {
    isOutdated = true;
    running ??= (async () => {
        while (isOutdated) {
            isOutdated = false;
            await searchOnce();
        }
        running = undefined;
    })();
    return running;
}

/** @param {Link} type */
export function listInstances(type) {
    [ofClass, input.value, kind.value] = [type, "", "any"];
    search();
}

input.addEventListener("input", () => {
    ofClass = undefined;
    search();
});
kind.addEventListener("change", search);
game.addEventListener("restart", search);
addEventListener("hashchange", markShownObject);

part("search-form", HTMLFormElement).addEventListener("submit", async (event) => {
    event.preventDefault();
    await running;
    hits.querySelector("a")?.click();
    hits.querySelector("a")?.focus();
});

for (const element of [input, hits]) {
    element.addEventListener("keydown", (event) => {
        const step = event instanceof KeyboardEvent && { ArrowDown: 1, ArrowUp: -1 }[event.key];
        if (step) {
            const stops = [input, ...hits.querySelectorAll("a")];
            const next = stops[stops.findIndex((stop) => stop === document.activeElement) + step];
            event.preventDefault();
            next?.focus();
            next?.click();
        }
    });
}

search();
