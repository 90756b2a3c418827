// What each mod and hook costs, frame by frame.

import { counted, liveList, make, part, setText } from "./dom.js";
import { ask, game, keepDoing } from "./game.js";
import { drawPlot } from "./plot.js";

/** @typedef {{ name: string, color: string, times: number[], mean: number, worst: number }} Cost */

const FRAMES = 600;
const COLORS = ["#3b82d6", "#e8833a", "#2fa574", "#b063c9", "#d9b029", "#d9577a", "#35b3c4", "#8a7b5c"];
const OTHERS = "#8d929b";

const record = part("record", HTMLButtonElement);
const grouping = part("grouping", HTMLSelectElement);
const state = part("profile-state", HTMLSpanElement);

/** @type {number[][]} its length, the time in all rows, and pairs of a row and its time, in nanoseconds */
let frames = [];
/** @type {Map<number, { mod: string, what: string }>} */
const rows = new Map();
/** @type {Map<string, string>} a name keeps its colour while it is among the costliest */
const colors = new Map();
/** @type {number | undefined} */
let lastFrame;
let isRecording = false;

/** @returns {Cost[]} the costliest first */
function costs() {
    /** @type {Map<string, number[]>} */
    const timesByName = new Map();
    frames.forEach(([, total, ...pairs], frame) => {
        const add = (/** @type {string} */ name, /** @type {number} */ time) => {
            const times = timesByName.get(name) ?? frames.map(() => 0);
            times[frame] += time / 1000;
            timesByName.set(name, times);
        };
        for (let index = 0; index < pairs.length; index += 2) {
            const { mod, what } = rows.get(pairs[index]) ?? { mod: "?", what: "?" };
            add(grouping.value === "mod" ? mod : `${mod}: ${what}`, pairs[index + 1]);
            total -= pairs[index + 1];
        }
        if (total > 0) {
            add("(many small hooks)", total);
        }
    });
    const all = [...timesByName].map(([name, times]) => ({
        name, times, color: OTHERS, worst: Math.max(...times), mean: times.reduce((sum, time) => sum + time) / times.length,
    })).sort((a, b) => b.mean - a.mean);
    const leading = all.slice(0, COLORS.length);
    [...colors.keys()].filter((name) => !leading.some((cost) => cost.name === name)).forEach((name) => colors.delete(name));
    for (const cost of leading) {
        cost.color = colors.get(cost.name) ?? COLORS.find((color) => ![...colors.values()].includes(color)) ?? OTHERS;
        colors.set(cost.name, cost.color);
    }
    return all;
}

const showCosts = liveList(part("costs", HTMLTableSectionElement), (/** @type {Cost} */ cost) => cost.name, ({ name }) => {
    const swatch = make("span", { className: "swatch" });
    const [mean, worst] = [make("td", { className: "number" }), make("td", { className: "number" })];
    return {
        element: make("tr", {}, make("td", { className: "actions" }, swatch), mean, worst, make("td", {}, name)),
        update(cost) {
            swatch.style.background = cost.color;
            setText(mean, cost.mean.toFixed(1));
            setText(worst, cost.worst.toFixed(1));
        },
    };
});

function draw() {
    const all = costs();
    const mean = (/** @type {number} */ column) => frames.reduce((sum, frame) => sum + frame[column], 0) / frames.length;
    setText(record, isRecording ? "Stop" : "Record");
    setText(state, frames.length === 0 ? "Record to see what the mods cost in each frame. Measuring adds a little to each hook."
        : `${counted(frames.length, "frame")} of ${(mean(0) / 1e6).toFixed(1)} ms, of which the mods take `
            + `${(mean(1) / 1e3).toFixed(1)} µs (${(100 * mean(1) / mean(0)).toFixed(2)}%).`);
    drawPlot(part("plot", HTMLCanvasElement), all, FRAMES);
    showCosts(all);
}

const refresh = keepDoing(200, () => isRecording, async () => {
    const profile = await ask("read_profile", { after: lastFrame }).catch(() => undefined);
    if (profile?.is_off) {
        isRecording = false;
    } else if (profile) {
        for (const row of profile.rows) {
            rows.set(row.number, row);
        }
        frames = frames.concat(profile.frames).slice(-FRAMES);
        lastFrame = Math.max(profile.last, profile.newest - FRAMES);
        profile.last < profile.newest && refresh();
    }
    draw();
});

/** @param {boolean} isOn */
async function setRecording(isOn) {
    try {
        await ask("set_profiling", { is_on: isOn });
        [isRecording, lastFrame, frames] = [isOn, undefined, isOn ? [] : frames];
        draw();
    } catch (problem) {
        setText(state, /** @type {Error} */ (problem).message);
    }
}

record.addEventListener("click", () => setRecording(!isRecording));
grouping.addEventListener("change", draw);
game.addEventListener("restart", () => isRecording && setRecording(true));
addEventListener("pagehide", () => isRecording && navigator.sendBeacon("game", '{"do":"set_profiling"}'));
new ResizeObserver(draw).observe(part("plot", HTMLCanvasElement));
