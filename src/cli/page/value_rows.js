// An object's live values, as a tree that can be edited.

import { fill, liveList, make, setText, showProblem } from "./dom.js";
import { ask } from "./game.js";
import { anchorTo } from "./links.js";

/** @import { Link } from "./game.js" */

/**
 * @typedef {object} Row
 * @property {string} route
 * @property {string} label
 * @property {number} depth
 * @property {string} [type]
 * @property {string} [owner]
 * @property {string} [text]
 * @property {Link} [link]
 * @property {string} [problem]
 * @property {string} [edit] its text, if it can be edited
 * @property {boolean} [is_bool]
 * @property {number} [count] of its parts
 * @property {number} [shown] of those, while it is open
 * @property {boolean} [has_more]
 */

const MORE_ENTRIES = 200;

export class ValueRows {
    /** @type {Record<string, number>} */
    #opened = Object.create(null);
    #body = make("tbody");
    #show = liveList(this.#body, (/** @type {Row} */ row) => row.route, (row) => this.#entryFor(row));
    #none = make("p", { className: "note", hidden: true }, "It has no properties.");
    #object;
    #refresh;

    /**
     * @param {Link} object
     * @param {() => void} refresh
     */
    constructor(object, refresh) {
        this.#object = object;
        this.#refresh = refresh;
        const head = make("tr", {}, ...["Property", "Value", "Type"].map((title) => make("th", {}, title)));
        this.element = make("div", {},
            make("table", { className: "values", ariaLabel: "Values" }, make("thead", {}, head), this.#body), this.#none);
    }

    /** @param {string} filter in lower case */
    async update(filter) {
        /** @type {{ rows: Row[] }} */
        const { rows } = await ask("values", { object: this.#object, opened: this.#opened });
        this.#none.hidden = rows.length > 0;
        this.#show(rows.filter((row) => row.route.split("\n")[0].toLowerCase().includes(filter)));
    }

    /**
     * @param {Row} row
     * @param {number} [entries] without it, the row closes
     */
    #open(row, entries) {
        if (entries === undefined) {
            delete this.#opened[row.route];
        } else {
            this.#opened[row.route] = entries;
        }
        this.#refresh();
    }

    /** @param {Row} first */
    #entryFor(first) {
        let row = first;
        let shownForm = "";
        let isEditing = false;
        const [name, cell, value] = [make("td"), make("td", { className: "code" }), make("span")];
        const problem = make("div", { className: "problem", role: "alert", hidden: true });
        const twist = make("button", { className: "plain twist" }, row.label);
        const text = make("button", { className: "plain", title: "Edit" });
        const box = make("input", { type: "checkbox", ariaLabel: row.label });
        const more = make("button", { className: "small" }, "Show more");

        /** @param {string} typed */
        const write = async (typed) => {
            try {
                await ask("edit", { object: this.#object, route: row.route, text: typed });
                showProblem(problem);
            } catch (error) {
                showProblem(problem, error);
            }
            this.#refresh();
            return problem.hidden;
        };
        const showValue = () => {
            const form = row.problem ? "problem" : row.is_bool ? "box" : row.link ? `link ${row.link.path}`
                : `${row.edit === undefined ? "text" : "button"} ${row.has_more}`;
            setText(text, row.link ? "✎" : row.text ?? "");
            text.ariaLabel = `Edit ${row.label}` + (row.link ? "" : `: ${row.text}`);
            box.checked = row.text === "true";
            if (form !== shownForm || row.edit === undefined) {
                shownForm = form;
                const parts = row.is_bool ? [box] : row.link ? [anchorTo(row.link), " ", text] : [text];
                row.edit === undefined ? setText(value, row.problem ?? row.text ?? "") : fill(value, ...parts);
                value.className = row.edit === undefined ? "faint" : "";
                more.hidden = !row.has_more;
            }
        };
        const edit = () => {
            const input = make("input", { value: row.edit, ariaLabel: `New ${row.label}`, spellcheck: false });
            const finish = (/** @type {boolean} */ keepsFocus) => {
                if (isEditing) {
                    [isEditing, shownForm] = [false, ""];
                    showProblem(problem);
                    showValue();
                    keepsFocus && text.focus();
                }
            };
            input.addEventListener("blur", () => finish(false));
            input.addEventListener("keydown", async (event) => {
                if (event.key === "Escape" || (event.key === "Enter" && (await write(input.value)))) {
                    event.stopPropagation();
                    finish(true);
                }
            });
            isEditing = true;
            fill(value, input);
            input.focus();
            input.select();
        };
        twist.addEventListener("click", () => this.#open(row, row.route in this.#opened ? undefined : 0));
        more.addEventListener("click", () => this.#open(row, (row.shown ?? 0) + MORE_ENTRIES));
        text.addEventListener("click", edit);
        box.addEventListener("change", () => write(String(box.checked)));
        name.style.setProperty("--depth", String(row.depth));
        fill(cell, value, " ", more, problem);
        const type = make("td", { className: "faint", title: row.owner ? `Declared by ${row.owner}` : "" }, row.type);

        /** @param {Row} next */
        const update = (next) => {
            if (next.text !== row.text || next.link?.path !== row.link?.path) {
                cell.classList.add("changed");
            }
            if (!name.firstChild || Boolean(next.count) !== Boolean(row.count)) {
                fill(name, next.count ? twist : make("span", { className: "leaf" }, next.label));
            }
            row = next;
            twist.ariaExpanded = String(row.shown !== undefined);
            isEditing || showValue();
        };
        cell.addEventListener("animationend", () => cell.classList.remove("changed"));
        return { element: make("tr", {}, name, cell, type), update };
    }
}
