// The address of an object within the page, so that the browser's history, bookmarks and tabs work.

import { make } from "./dom.js";

/** @import { Link } from "./game.js" */

/** @param {Link} link */
export function addressOf(link) {
    return "#objects?" + new URLSearchParams({ path: link.path, slot: String(link.slot ?? "") });
}

/**
 * @param {Link} link
 * @param {string} [text]
 */
export function anchorTo(link, text) {
    return make("a", { href: addressOf(link), title: link.path }, text ?? link.name ?? link.path);
}

/** @returns {{ view: string, options: URLSearchParams }} */
export function currentPlace() {
    const [view, query] = location.hash.slice(1).split("?");
    return { view, options: new URLSearchParams(query) };
}

/** @returns {Link | undefined} */
export function linkedObject() {
    const { view, options } = currentPlace();
    const path = options.get("path");
    return view === "objects" && path ? { path, slot: parseInt(options.get("slot") ?? "") || undefined } : undefined;
}
