-- Notes the game thread's processor time in each frame, by the system's clock and not by uthunk's profiler.

local ffi = require("ffi")

ffi.cdef [[
    struct timespec { long seconds, nanoseconds; };
    int clock_gettime(int clock, struct timespec *time);
]]

local THREAD_TIME = 3
local now, last, frames = ffi.new("struct timespec"), 0, {}

ue.on("tick", function()
    ffi.C.clock_gettime(THREAD_TIME, now)
    local microseconds = now.seconds * 1e6 + now.nanoseconds / 1e3
    frames[#frames + 1], last = microseconds - last, microseconds
end)

---@param count integer of frames to wait for
---@return string their mean, 99th percentile and most, in microseconds
function _G.measure(count)
    ue.wait_frames(2)
    frames = {}
    ue.wait_frames(count)
    local sum = 0
    for _, frame in ipairs(frames) do
        sum = sum + frame
    end
    table.sort(frames)
    return ("%.0f | %.0f | %.0f"):format(sum / #frames, frames[#frames * 99 // 100], frames[#frames])
end
