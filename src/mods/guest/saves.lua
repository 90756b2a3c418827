-- mod.save and mod.load. A save is a Lua chunk that returns the table, below a line with its format.

local contents = require("mods.guest.contents")
local native = require("native")
local without_place = require("mods.common.without_place")

local FORMAT = 1

local saves = {}

-- A dialect sets this if its original leaves out what a save cannot hold.
saves.drops_values = false

---@param text string
---@return table
local function parse(text)
    local format = tonumber(text:match("^%-%- uthunk save, format (%d+)")) or FORMAT
    assert(format <= FORMAT, ("it has format %s, from a newer uthunk"):format(format))
    local has_run, data = native.run_save(text)
    return assert(has_run and type(data) == "table" and data, has_run and "it holds no table" or data)
end

---@class SaveFile
---@field path? string none keeps it in memory
---@field text? string as last saved
local SaveFile = {}
SaveFile.__index = SaveFile

---@param path? string
---@return SaveFile
function saves.open(path)
    return setmetatable({ path = path }, SaveFile)
end

---A file that cannot be used is renamed, and counts as none.
---@return table
function SaveFile:load()
    if not self.path or not native.exists(self.path) then
        return self.path and {} or parse(self.text or "return {}")
    end
    local text, unreadable, is_undecodable = native.read_script(self.path)
    local is_valid, data = pcall(function() return parse(text or error(unreadable, 0)) end)
    if not is_valid then
        -- These say nothing about the file's content.
        local is_ours = tostring(data):find("stack overflow$") or tostring(data):find("not enough memory$")
            or tostring(data):find("bad_alloc$")
        if is_ours or unreadable and not is_undecodable then
            error(data, 0)
        end
        local number = 1
        while native.exists(self.path .. ".kept-" .. number) do
            number = number + 1
        end
        local cause = without_place(data)
        local problem = ("%s cannot be used (%s)"):format(self.path, cause)
        if not native.rename(self.path, self.path .. ".kept-" .. number) then
            error(problem .. ", and cannot be moved aside", 0)
        end
        native.warn(("%s, so it is kept as %s.kept-%d"):format(problem, self.path, number))
    end
    return is_valid and data or {}
end

---@param data table
function SaveFile:save(data)
    if type(data) ~= "table" and (type(data) ~= "userdata" or saves.drops_values) then
        error("table expected, got " .. type(data), 0)
    end
    local head = ("-- uthunk save, format %d\nreturn "):format(FORMAT)
    local is_whole, text = pcall(native.save_text, head, data, contents.of, saves.drops_values)
    if not is_whole then
        error(text, 3)
    elseif self.path then
        -- Unless the file is still as this wrote it, it may be one that has to be kept.
        if not self.text or native.read(self.path) ~= self.text then
            self:load()
        end
        local is_written, problem = pcall(native.write, self.path, text)
        assert(is_written, "could not write save data: " .. tostring(problem))
    end
    self.text = text
end

return saves
