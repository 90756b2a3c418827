// The page of one object, class, struct, enum or function.

import { fill, make, part, showProblem } from "./dom.js";
import { functionEntry, hookButton } from "./functions.js";
import { ask, game, GameError, isInSight, keepDoing } from "./game.js";
import { anchorTo, linkedObject } from "./links.js";
import { listInstances } from "./search.js";
import { ValueRows } from "./value_rows.js";

/** @import { Link } from "./game.js" */
/** @import { Property } from "./functions.js" */

/**
 * @typedef {object} About
 * @property {Link} link
 * @property {Link} [class]
 * @property {Link} [outer]
 * @property {Link} [super]
 * @property {Link} [default]
 * @property {Property[]} [properties]
 * @property {{ name: string, value: string }[]} [enumerators]
 * @property {{ link: Link, owner: string }[]} [functions]
 * @property {string} [listing]
 */

const view = part("objects-view", HTMLElement);
const article = part("object", HTMLElement);
const problem = make("p", { className: "problem", role: "alert", hidden: true });
const filter = make("input", { id: "member-filter", type: "search", placeholder: "Filter members", ariaLabel: "Filter members" });

/** @type {{ path: string, rows?: ValueRows, isGone?: boolean } | undefined} */
let shown;

/**
 * @param {string[]} titles
 * @param {string[][]} rows each starts with a name
 */
function tableOf(titles, rows) {
    const lines = rows.map((cells) => {
        const line = make("tr", {}, ...cells.map((cell) => make("td", {}, cell)));
        line.dataset.name = cells[0].toLowerCase();
        return line;
    });
    return make("table", {}, make("thead", {}, make("tr", {}, ...titles.map((title) => make("th", {}, title)))),
        make("tbody", {}, ...lines));
}

/** @param {About} about */
function headOf(about) {
    const { link } = about;
    /** @type {[string, Link | undefined][]} */
    const relatives = [
        ["Class", about.class], ["Parent", about.super], ["Inside", about.outer], ["Default object", about.default],
    ];
    const tracing = link.kind === "object" ? "object" : link.kind === "class" ? "class" : link.kind === "function" && "name";
    return [
        make("h1", {}, link.name, " ", make("span", { className: "tag" }, link.kind)),
        make("p", { className: "path code faint" }, link.path),
        make("p", { className: "relatives" },
            ...relatives.map(([title, other]) => other && make("span", {}, `${title} `, anchorTo(other))),
            tracing && make("a", { href: "#tracer?" + new URLSearchParams({ [tracing]: link.path }) }, "Trace it"),
            link.kind === "class" && make("button", { className: "small", onclick: () => listInstances(link) }, "List instances"),
            link.kind === "function" && hookButton(link)),
    ];
}

/**
 * @param {About} about
 * @param {ValueRows | undefined} rows
 */
function bodyOf(about, rows) {
    const target = about.link.kind === "object" ? about.link : about.default;
    /** @type {[string, Node | undefined | false][]} */
    const parts = [
        ["Values", rows?.element],
        ["Bytecode", about.listing !== undefined && make("pre", {}, about.listing)],
        ["Names", about.enumerators && tableOf(["Name", "Value"], about.enumerators.map((it) => [it.name, it.value]))],
        ["Properties", Boolean(about.properties?.length) && tableOf(["Name", "Type", "Declared by", "Offset"],
            (about.properties ?? []).map((it) => [it.name, `${it.direction ?? ""} ${it.type_name}`, it.owner, String(it.offset)]))],
        [about.link.kind === "class" ? "Functions, on the default object" : "Functions", Boolean(about.functions?.length)
            && make("div", {}, ...(about.functions ?? []).map((entry) => functionEntry(target, entry)))],
    ];
    return parts.flatMap(([title, content]) => (content ? [make("h2", {}, title), content] : []));
}

function applyFilter() {
    for (const member of article.querySelectorAll("[data-name]")) {
        if (member instanceof HTMLElement) {
            member.hidden = !member.dataset.name?.includes(filter.value.toLowerCase());
        }
    }
    refresh();
}

/** @param {Link} link */
async function open(link) {
    /** @type {About} */
    const about = await ask("describe", { object: link });
    const rows = about.link.kind === "object" ? new ValueRows(about.link, refresh) : undefined;
    filter.value = "";
    await rows?.update("");
    fill(article, ...headOf(about), problem, filter, ...bodyOf(about, rows));
    article.scrollTop = 0;
    shown = { path: link.path, rows };
}

const refresh = keepDoing(250, () => isInSight(view), async () => {
    const link = linkedObject();
    try {
        if (!link) {
            shown = undefined;
            fill(article, make("p", { className: "empty" },
                "Search on the left, and choose an object to see its values as the game runs. Press / to search."));
        } else if (link.path !== shown?.path) {
            await open(link);
        } else if (shown.isGone) {
            return;
        } else {
            await shown.rows?.update(filter.value.toLowerCase());
        }
        showProblem(problem);
    } catch (error) {
        if (link?.path !== shown?.path) {
            fill(article, problem);
        }
        // Looking for an object that is not there reads them all, so that is not repeated.
        if (link && error instanceof GameError && error.message.startsWith("There is no object")) {
            shown = { path: link.path, isGone: true };
        }
        showProblem(problem, error);
    }
});

filter.addEventListener("input", applyFilter);
game.addEventListener("restart", () => {
    shown = undefined;
    refresh();
});
