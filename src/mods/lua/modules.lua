-- Reading a mod's files as Lua, and finding them for `require`.

local native = require("native")

local modules = {}

local globals = _G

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

---package.path cannot serve, because a folder's name may hold ';' or '?'.
---@param folders string[] may change later
function modules.search_in(folders)
    package.searchers[4] = nil
    package.searchers[3] = function(name)
        local tried, relative = {}, name:gsub("%.", "/")
        for _, folder in ipairs(folders) do
            for _, suffix in ipairs({ ".lua", "/init.lua" }) do
                local path = modules.below(folder, relative .. suffix)
                if native.exists(path) then
                    return modules.compile(path), path
                end
                tried[#tried + 1] = ("no file '%s'"):format(path)
            end
        end
        return table.concat(tried, "\n\t")
    end
end

return modules
