// Requests to the game, by way of `uthunk inspect`.

/** @typedef {{ slot?: number, path: string, name?: string, class?: string, kind?: string }} Link */

/** It has "restart" when another run of the game answers, "lines" with what is logged, and "logged" to fetch those. */
export const game = new EventTarget();

export class GameError extends Error {
    /**
     * @param {string} message
     * @param {boolean} isOffline
     */
    constructor(message, isOffline) {
        super(message.charAt(0).toUpperCase() + message.slice(1));
        this.isOffline = isOffline;
    }
}

/**
 * @param {string} name
 * @param {object} details
 * @returns {Promise<any>}
 */
export async function ask(name, details = {}) {
    const request = {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify({ do: name, with: details }),
    };
    const response = await fetch("game", request).catch(() => undefined);
    if (!response || response.status === 403) {
        throw new GameError("The command `uthunk inspect` has ended. Start it again, and open its new address", true);
    } else if (!response.ok) {
        throw new GameError(response.status === 413 ? "That is more than 1 MB" : response.statusText, false);
    }
    const answer = await response.json();
    if ("error" in answer) {
        throw new GameError(answer.error, answer.is_offline);
    }
    return answer.result;
}

/**
 * Runs the action again and again while the condition holds, never two at a time.
 * @param {number} milliseconds between two
 * @param {() => boolean} isWanted
 * @param {() => Promise<void>} action
 * @returns {() => void} runs it as soon as can be
 */
export function keepDoing(milliseconds, isWanted, action) {
    let timer = 0;
    let isBusy = false;
    let isOverdue = false;
    async function run() {
        clearTimeout(timer);
        if (isBusy) {
            isOverdue = true;
            return;
        }
        isBusy = true;
        try {
            if (isWanted()) {
                await action();
            }
        } finally {
            timer = setTimeout(run, isOverdue ? 0 : milliseconds);
            isBusy = isOverdue = false;
        }
    }
    timer = setTimeout(run);
    addEventListener("hashchange", () => setTimeout(run));
    return run;
}

/** @param {HTMLElement} view */
export function isInSight(view) {
    return !view.hidden && !document.hidden;
}
