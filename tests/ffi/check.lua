-- Assertions and helpers for the FFI's tests.
local ffi = require "ffi"
local check = {}

function check.same(actual, expected, what)
    if not ffi.eq(actual, expected) or math.type(actual) ~= math.type(expected) then
        error(("%s: expected %s, got %s"):format(what or "value", expected, actual), 2)
    end
end

function check.raises(fragment, body, ...)
    local succeeded, message = pcall(body, ...)
    if succeeded or not tostring(message):find(fragment, 1, true) then
        error(("expected an error with '%s', got %s"):format(fragment, succeeded and "none" or message), 2)
    end
end

-- Stubs take over on a second use, so the body runs twice with them.
function check.in_each_mode(body)
    for _, mode in ipairs { "generic", "jit", "jit", "generic" } do
        check.same(ffi.mode(mode), mode)
        body(mode)
    end
    ffi.mode("jit")
end

function check.run(command)
    local pipe = assert(io.popen(command))
    local output = pipe:read("a")
    assert(pipe:close(), command)
    return output
end

-- Writes C into the current folder, and returns the file's name.
function check.source(name, text)
    local file <close> = assert(io.open(name .. ".c", "w"))
    file:write(text)
    return name .. ".c"
end

function check.compile(name, text)
    local file = check.source(name, text)
    -- Wine cannot start the compiler, so its caller compiles the file and runs the test again.
    if ffi.os == "Windows" then
        return io.open(name .. ".dll") and ffi.load("./" .. name .. ".dll") or os.exit(3)
    end
    check.run(("gcc -w -Wno-psabi -Wno-packed-bitfield-compat -shared -fPIC -o %s.so %s"):format(name, file))
    return ffi.load("./" .. name .. ".so")
end

return check
