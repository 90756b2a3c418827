-- Reading a mod's files as Lua, and finding them for `require`.

local native = require("native")

local modules = {}

local globals = _G

---@type (fun(source: string): string)?
local rewrite_literals

---From here on, the state runs code that was written for LuaJIT.
function modules.follow_luajit()
    rewrite_literals = native.open_luajit()
end

---@param path string
---@param text? string else the file is read
---@param environment? table
---@return function
function modules.compile(path, text, environment)
    local problem, chunk
    if not text then
        text, problem = native.read_script(path)
    end
    if text then
        text = rewrite_literals and rewrite_literals(text) or text
        chunk, problem = load(text, "@" .. path, "t", environment or globals)
    end
    return chunk or error(problem, 0)
end

---@param folder string
---@param relative string its letter case need not be the files'
---@return string
function modules.below(folder, relative)
    for part in relative:gmatch("[^/\\]+") do
        folder = native.child(folder, part)
    end
    return folder
end

modules.NATIVE_SUFFIX = native.is_windows and ".dll" or ".so"

---@param path string
---@param name string of a function, or "*"
---@return function|true|nil
---@return string? problem
---@return "open"|"init"|nil step
function _G.package.loadlib(path, name)
    local is_loaded, result = pcall(native.load_function, path, name)
    if is_loaded then
        return result
    end
    return nil, result, pcall(native.load_function, path, "*") and "init" or "open"
end

---Does the work of one of package.searchers.
---@param name string the module's
---@param paths string[] of Lua files and native libraries, in the order to try them
---@return function|string loader or else what was tried
---@return string? path
function modules.find(name, paths)
    local tried, opener = {}, "luaopen_" .. name:gsub("%-.*", ""):gsub("%.", "_")
    for index, path in ipairs(paths) do
        tried[index] = ("no file '%s'"):format(path)
        if native.exists(path) and path:lower():sub(-#modules.NATIVE_SUFFIX) ~= modules.NATIVE_SUFFIX then
            return modules.compile(path), path
        elseif native.exists(path) then
            local is_loaded, result = pcall(native.load_function, path, opener)
            return is_loaded and result or error(("error loading module '%s': %s"):format(name, result), 0), path
        end
    end
    return table.concat(tried, "\n\t")
end

---package.path cannot serve, because a folder's name may hold ';' or '?'.
---@param folders string[] may change later
function modules.search_in(folders)
    package.searchers[4] = nil
    package.searchers[3] = function(name)
        local paths, relative = {}, name:gsub("%.", "/")
        for _, suffixes in ipairs({ { ".lua", "/init.lua" }, { modules.NATIVE_SUFFIX } }) do
            for _, folder in ipairs(folders) do
                for _, suffix in ipairs(suffixes) do
                    paths[#paths + 1] = modules.below(folder, relative .. suffix)
                end
            end
        end
        return modules.find(name, paths)
    end
end

return modules
