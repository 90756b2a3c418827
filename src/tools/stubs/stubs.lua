-- `uthunk stubs`.

---@type Tool
local tool = ...
local folder = tool.arguments[1]

print(("Wrote %d types to %s"):format(tool.write_stubs(folder), folder))
os.exit(0) -- whatever the mod around the folder has logged
