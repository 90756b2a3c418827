-- `uthunk check MOD`: names what the mod asks for and the game lacks. The mod has been loaded by now.

---@type Tool
local tool = ...
local at_load, findings = tool.load("tools.fit.at_load"), tool.load("tools.fit.findings")

local missing = 0
if at_load.chunks[1] then
    tool.load("tools.fit.flow").follow(at_load.chunks, at_load.guests[tool.mod])
    missing = findings.print(at_load.guests[tool.mod].dir, tool.arguments[1])
end
tool.exit(missing > 0 and 1 or 0)
