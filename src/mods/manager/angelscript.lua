-- When a mod's AngelScript is compiled, and how much a reload may do.

local Ini = require("mods.manager.ini")
local native = require("native")

---@alias CompileResult "FullyHandled"|"PartiallyHandled"|"ErrorNeedFullReload"|"Error"

---A mod's scripts, from its load to its unload.
---@class AngelScript
---@field mod Mod
---@field options { tagged: boolean, cache: string?, dir: string?, is_test: boolean? }
---@field is_checked boolean by `uthunk check`, which prints the compiler's report
---@field fingerprint? string of the files that were last tried
---@field was_tried? boolean
---@field is_live? boolean whether they have compiled
---@field has_started? boolean whether Main has run
---@field is_queued? boolean for a full reload
local AngelScript = {}
AngelScript.__index = AngelScript

---@param path string
---@return boolean
function AngelScript.is_file(path)
    return path:lower():find("%.as$") ~= nil
end

---@param mod Mod
---@param tagged boolean whether what they print has the mod's name before it
---@param tool? string the name of the tool that is running
---@return AngelScript
function AngelScript.new(mod, tagged, tool)
    local cache = mod.root.dir and not mod.scripts and not mod.root.spares_saves
        and ("%s/%s.bytecode"):format(native.child(mod.root.dir, "cache"), Ini.escape(mod.name)) or nil
    local options = { tagged = tagged, cache = cache, dir = mod.dir, is_test = tool == "tester" }
    return setmetatable({ mod = mod, options = options, is_checked = tool == "fit" }, AngelScript)
end

---@return string[] paths
---@return string? fingerprint none for loose files, which are not watched
function AngelScript:files()
    if not self.mod.scripts then
        return native.script_files(self.mod.dir)
    end
    local paths = {}
    for _, script in ipairs(self.mod.scripts) do
        paths[#paths + 1] = AngelScript.is_file(script.path) and script.path or nil
    end
    return paths
end

---@param is_full boolean
---@return CompileResult
---@return string message
---@return string[]? report each error, and then how many files compile
function AngelScript:compile(is_full)
    local paths
    paths, self.fingerprint = self:files()
    if #paths == 0 and not self.was_tried then
        return "Error", ("mod %s has no .as files"):format(self.mod.name)
    end
    -- Until they have compiled there is no old code to keep, so this is still their load.
    self.options.is_full, self.options.is_loading = is_full or not self.is_live, not self.is_live
    self.was_tried = true
    local result, message, report = native.compile_scripts(self.mod.name, paths, self.options)
    if result == "FullyHandled" then
        self.is_live, self.is_queued = true, false
    end
    return result, message, report
end

---@return boolean
function AngelScript:reloads_by_itself()
    local choice = self.mod.root.ini:word("AngelScript", "FullReload") or "auto"
    if choice:lower() ~= "auto" and choice:lower() ~= "manual" then
        native.warn(("[AngelScript] FullReload must be auto or manual, and is '%s', so it is manual"):format(choice))
    end
    return choice:lower() == "auto"
end

---Compiles, and logs what went wrong or has to wait.
---@param is_full boolean
---@return boolean is_done
function AngelScript:load(is_full)
    local result, message, report = self:compile(is_full)
    if self.is_checked and report and report[1] then
        io.stdout:write(table.concat(report, "\n"), "\n")
        io.stdout:flush()
        message = report[2] and "they do not compile" or message
    end
    if result == "FullyHandled" then
        return true
    elseif result == "Error" or self.options.is_full then
        native.report(("in the scripts of %s: %s"):format(self.mod.name, message))
    else
        self.is_queued = self:reloads_by_itself()
        native.warn(("The scripts of %s need a full reload, %s:\n%s"):format(self.mod.name,
            self.is_queued and "which comes in the next frame" or "which waits for ue.reload_scripts()", message))
    end
    return false
end

---Runs Main, once.
function AngelScript:start()
    if self.is_live and not self.has_started then
        self.has_started = true
        native.run_script_main(self.mod.name)
    end
end

---@param seconds number
function AngelScript:tick(seconds)
    if self.is_live then
        native.tick_scripts(self.mod.name, seconds)
    end
end

---@param is_full boolean
function AngelScript:reload(is_full)
    self.is_queued = false
    if self:load(is_full) then
        native.note("Reloaded the scripts of " .. self.mod.name)
    end
end

---@return boolean
function AngelScript:has_changed()
    return not self.mod.scripts and (self.fingerprint or "") ~= select(2, self:files())
end

function AngelScript:unload()
    if self.is_live then
        native.unload_scripts(self.mod.name)
    end
    self.is_live, self.is_queued = false, false
end

return AngelScript
