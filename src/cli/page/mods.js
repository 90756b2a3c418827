// The mods, with their switches and settings.

import { counted, liveList, make, part, setText, showProblem } from "./dom.js";
import { ask, isInSight, keepDoing } from "./game.js";

/**
 * @typedef {object} Setting
 * @property {string} key
 * @property {"bool" | "number" | "choice" | "text"} type
 * @property {boolean | number | string} value
 * @property {string} [label]
 * @property {string} [description]
 * @property {number} [min]
 * @property {number} [max]
 * @property {number} [step]
 * @property {string[]} [options]
 */

/**
 * @typedef {object} Mod
 * @property {string} name
 * @property {string} version
 * @property {string} author
 * @property {string} description
 * @property {boolean} enabled
 * @property {boolean} loaded
 * @property {Setting[]} settings
 */

const view = part("mods-view", HTMLElement);
const state = part("mods-state", HTMLSpanElement);

/**
 * @param {Setting} setting
 * @returns {HTMLInputElement | HTMLSelectElement}
 */
function controlFor(setting) {
    const named = { ariaLabel: setting.label || setting.key, title: setting.description ?? "" };
    if (setting.type === "choice") {
        return make("select", named, ...(setting.options ?? []).map((value) => make("option", { value }, value)));
    } else if (setting.type === "number") {
        const [min, max] = [String(setting.min ?? ""), String(setting.max ?? "")];
        return make("input", { ...named, type: "number", min, max, step: String(setting.step ?? "any") });
    }
    return make("input", { ...named, type: setting.type === "bool" ? "checkbox" : "text" });
}

/** @param {Mod} first */
function cardFor(first) {
    const problem = make("p", { className: "problem", role: "alert", hidden: true });
    const status = make("span", { className: "tag" });
    const toggle = make("input", { type: "checkbox", ariaLabel: `${first.name} is on` });
    const reload = make("button", { className: "small", ariaLabel: `Reload ${first.name}` }, "Reload");
    const controls = first.settings.map(controlFor);
    /** @type {Set<Element>} those that hold what the user has typed and not yet entered */
    const drafts = new Set();
    let pending = 0;

    /**
     * @param {string} request
     * @param {object} details
     */
    async function change(request, details) {
        ++pending;
        await ask(request, { mod: first.name, ...details }).then(() => showProblem(problem), (error) => showProblem(problem, error));
        --pending;
        refresh();
    }

    toggle.addEventListener("change", () => change("enable_mod", { enabled: toggle.checked }));
    reload.addEventListener("click", () => change("reload", {}));
    controls.forEach((control, index) => {
        const { key, type } = first.settings[index];
        control.addEventListener("input", () => drafts.add(control));
        control.addEventListener("blur", () => drafts.delete(control));
        control.addEventListener("change", () => {
            drafts.delete(control);
            change("set_setting", { key, value: type === "bool" && "checked" in control ? control.checked : control.value });
        });
    });
    const credit = [first.version, first.author && `by ${first.author}`].filter(Boolean).join(" ");
    const element = make("div", { className: "mod", role: "group", ariaLabel: first.name },
        make("div", { className: "bar" }, make("label", {}, toggle, " ", make("strong", {}, first.name)),
            make("span", { className: "faint" }, credit), status, make("span", { className: "gap" }), reload),
        first.description && make("p", {}, first.description),
        controls.length > 0 && make("div", { className: "fields" },
            ...controls.flatMap((control) => [make("span", { title: control.title }, control.ariaLabel ?? ""), control])),
        problem);

    /** @param {Mod} mod */
    function update(mod) {
        if (pending > 0) {
            return;
        }
        [toggle.checked, reload.disabled] = [mod.enabled, !mod.enabled];
        setText(status, mod.loaded ? "running" : mod.enabled ? "not loaded: see the log" : "off");
        controls.forEach((control, index) => {
            const { value, type } = mod.settings[index];
            if (type === "bool" && "checked" in control) {
                control.checked = Boolean(value);
            } else if (!drafts.has(control) && control.value !== String(value)) {
                control.value = String(value);
            }
        });
    }
    return { element, update };
}

/** @param {Mod} mod */
function identityOf(mod) {
    return JSON.stringify([mod.name, mod.version, mod.author, mod.description,
        mod.settings.map((it) => [it.key, it.type, it.label, it.min, it.max, it.step, it.options])]);
}

const showMods = liveList(part("mod-list", HTMLDivElement), identityOf, cardFor);

const refresh = keepDoing(500, () => isInSight(view), async () => {
    try {
        /** @type {Mod[]} */
        const mods = await ask("mods");
        showMods(mods);
        setText(state, mods.length > 0 ? counted(mods.length, "mod") : "This game has no mods. `uthunk new` makes one.");
    } catch (problem) {
        setText(state, /** @type {Error} */ (problem).message);
    }
});

part("reload-all", HTMLButtonElement).addEventListener("click", () => {
    ask("reload").then(refresh, (problem) => setText(state, problem.message));
});
