// A stacked bar for each frame.

/** @typedef {{ color: string, times: number[] }} Series in microseconds, with one time for each frame */

const MARGIN = { left: 64, top: 10, bottom: 22 };

/** @param {number} most */
function roundStep(most) {
    const power = 10 ** Math.floor(Math.log10(most / 4));
    return power * ([1, 2, 5].find((factor) => factor * power * 4 >= most) ?? 10);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Series[]} series
 * @param {number} room for so many frames, the newest on the right
 */
export function drawPlot(canvas, series, room) {
    const { width, height } = canvas.getBoundingClientRect();
    const pen = canvas.getContext("2d");
    if (!pen || width === 0) {
        return;
    }
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(canvas);
    const count = series[0]?.times.length ?? 0;
    const totals = Array.from({ length: count }, (_, frame) => series.reduce((sum, it) => sum + it.times[frame], 0));
    const step = roundStep(Math.max(4, ...totals));
    const top = step * Math.max(1, Math.ceil(Math.max(4, ...totals) / step));
    const floor = height - MARGIN.bottom;
    const scale = (floor - MARGIN.top) / top;
    const barWidth = (width - MARGIN.left) / room;

    pen.font = "12px system-ui, sans-serif";
    pen.textAlign = "right";
    pen.textBaseline = "middle";
    for (let time = 0; time <= top; time += step) {
        pen.fillStyle = style.getPropertyValue("--line");
        pen.fillRect(MARGIN.left, Math.round(floor - time * scale), width, 1);
        pen.fillStyle = style.getPropertyValue("--faint");
        pen.fillText(top >= 2000 ? `${time / 1000} ms` : `${time} µs`, MARGIN.left - 8, floor - time * scale);
    }
    pen.fillText("now", width, height - 9);
    pen.textAlign = "left";
    pen.fillText(`${room} frames ago`, MARGIN.left, height - 9);

    const heights = totals.map(() => 0);
    for (const { color, times } of series) {
        pen.fillStyle = color;
        times.forEach((time, frame) => {
            const left = Math.round(width - (count - frame) * barWidth);
            heights[frame] += time * scale;
            pen.fillRect(left, floor - heights[frame], Math.max(1, Math.round(width - (count - frame - 1) * barWidth) - left), time * scale);
        });
    }
}
