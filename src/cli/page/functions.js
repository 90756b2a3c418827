// Calling a function, and copying a hook on it.

import { fill, make, part, setText } from "./dom.js";
import { ask } from "./game.js";
import { anchorTo } from "./links.js";

/** @import { Link } from "./game.js" */
/** @typedef {{ name: string, type_name: string, owner: string, offset: number, direction?: string }} Property */

/** @param {Link} func */
async function copyHook(func) {
    const [state, shown] = [part("hook-state", HTMLParagraphElement), part("hook-text", HTMLPreElement)];
    try {
        const { text } = await ask("hook_text", { func });
        const isCopied = await navigator.clipboard.writeText(text).then(() => true, () => false);
        setText(shown, text);
        setText(state, isCopied ? "Copied. Paste it into your mod." : "The browser keeps the clipboard shut, so copy this:");
    } catch (problem) {
        setText(shown, "");
        setText(state, /** @type {Error} */ (problem).message);
    }
    part("hook-dialog", HTMLDialogElement).showModal();
}

/** @param {Link} func */
export function hookButton(func) {
    return make("button", { type: "button", className: "small", onclick: () => copyHook(func) }, "Copy as a hook");
}

/**
 * @param {Link} object
 * @param {Link} func
 * @param {Property[]} properties the function's
 */
function callForm(object, func, properties) {
    const parameters = properties.filter((property) => property.direction && property.direction !== "result");
    const inputs = parameters.map((parameter) => make("input", {
        className: "code", ariaLabel: parameter.name, placeholder: parameter.type_name, spellcheck: false,
    }));
    const fields = parameters.flatMap((parameter, index) =>
        (parameter.direction === "out" ? [] : [make("span", {}, parameter.name), inputs[index]]));
    const output = make("output", { className: "code" });
    const form = make("form", {}, make("div", { className: "fields" }, ...fields),
        make("div", { className: "bar" }, make("button", { className: "primary" }, "Call"), hookButton(func),
            anchorTo(func, "Show the function")), output);
    form.addEventListener("submit", async (event) => {
        event.preventDefault();
        try {
            const { text } = await ask("call", { object, func, arguments: inputs.map((input) => input.value) });
            output.className = "code";
            setText(output, text === "" ? "It has returned nothing." : `It has returned ${text}`);
        } catch (problem) {
            output.className = "code problem";
            setText(output, /** @type {Error} */ (problem).message);
        }
    });
    return form;
}

/**
 * @param {Link | undefined} object to call it on
 * @param {{ link: Link, owner: string }} entry
 */
export function functionEntry(object, { link, owner }) {
    const title = [link.name, " ", make("span", { className: "tag" }, owner)];
    const body = make("div");
    const details = make("details", {}, make("summary", {}, ...title), body);
    details.dataset.name = link.name?.toLowerCase();
    details.addEventListener("toggle", async () => {
        if (details.open && !body.querySelector("form")) {
            try {
                const about = await ask("describe", { object: link });
                fill(body, make("p", { className: "code faint" }, about.listing.split("\n")[0]),
                    object ? callForm(object, link, about.properties) : anchorTo(link, "Show the function"));
            } catch (problem) {
                fill(body, make("p", { className: "problem" }, /** @type {Error} */ (problem).message));
            }
        }
    });
    return details;
}
