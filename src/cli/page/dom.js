// Making and updating elements. What comes from the game only ever becomes a text node or an attribute's value.

/** @typedef {Node | string | false | undefined} Content */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...Content} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    fill(element, ...children);
    return element;
}

/**
 * @param {Element} element
 * @param {...Content} children
 */
export function fill(element, ...children) {
    element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 * @returns {Kind}
 */
export function part(id, kind) {
    const element = document.getElementById(id);
    if (!(element instanceof kind)) {
        throw new Error(`the page has no ${id}`);
    }
    return element;
}

/**
 * It leaves an equal text alone, and with it a selection in that.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
    if (element.textContent !== text) {
        element.textContent = text;
    }
}

/**
 * @param {HTMLElement} element
 * @param {unknown} [problem] without one, the element is hidden
 */
export function showProblem(element, problem) {
    element.hidden = problem === undefined;
    setText(element, problem instanceof Error ? problem.message : "");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
    return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @template Item
 * @typedef {{ element: HTMLElement, update?: (item: Item) => void }} Entry
 */

/**
 * Returns a function that shows a list. An item keeps its element while it stays, and so the focus.
 * @template Item
 * @param {HTMLElement} parent
 * @param {(item: Item) => string} keyOf
 * @param {(item: Item) => Entry<Item>} create
 * @returns {(items: Item[]) => void}
 */
export function liveList(parent, keyOf, create) {
    /** @type {Map<string, Entry<Item>>} */
    let entries = new Map();
    return (items) => {
        const earlier = entries;
        const focused = document.activeElement;
        entries = new Map();
        for (const item of items) {
            const entry = earlier.get(keyOf(item)) ?? create(item);
            entry.update?.(item);
            entries.set(keyOf(item), entry);
        }
        for (const [key, entry] of earlier) {
            if (!entries.has(key)) {
                entry.element.remove();
            }
        }
        let next = parent.firstElementChild;
        for (const { element } of entries.values()) {
            if (element === next) {
                next = next.nextElementSibling;
            } else {
                parent.insertBefore(element, next);
            }
        }
        if (focused instanceof HTMLElement && focused !== document.activeElement && parent.contains(focused)) {
            focused.focus({ preventScroll: true });
        }
    };
}
