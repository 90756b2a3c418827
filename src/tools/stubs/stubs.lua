-- `uthunk stubs`. Its arguments are the folder to write, and the mod around that if there is one.

---@type Tool
local tool = ...
local native, folder, mod_folder = tool.native, tool.arguments[1], tool.arguments[2]

local MAX_DEPTH = 8

-- For each way to hook: what it does, and its callback.
local HOOKS = {
    { "watch", "The cheapest hook. It runs before the body, and gets the inputs that it declares.",
        "fun(self: S, ...: any)" },
    { "hook", "Runs before the body. `return true, value` skips that and supplies the result.",
        "fun(self: S, args: A, result: any): any, any" },
    { "hook_post", "Runs after the body. Returning anything but nil replaces the result.",
        "fun(self: S, args: A, result: any): any" },
}

---@param hook string[]
---@param heading string
---@param callback string
---@return string
local function declaration(hook, heading, callback)
    return ("\n---%s\n%s\n---@param fn %s\n---@param options? ue.HookOptions%s\n---@return integer id\n"
        .. "function ue.%s(func, fn, options) end\n"):format(hook[2], heading, callback,
        hook[1] == "hook" and '|"pre"|"post"' or "", hook[1])
end

---@param dir string
---@param depth integer
---@param texts string[]
---@return string[] texts
local function read_scripts(dir, depth, texts)
    for _, path in ipairs(native.list(dir, "scripts")) do
        local text = native.read_script(path)
        texts[#texts + 1] = text and text:sub(1, 8) ~= "---@meta" and text or nil
    end
    for _, inner in ipairs(depth < MAX_DEPTH and native.list(dir, "folders") or {}) do
        read_scripts(inner, depth + 1, texts)
    end
    return texts
end

---The server finds the types for "Class.Function" by that name. A name of a class cannot be a path, so each other
---spelling that the mod has gets a declaration of its own.
---@return string
local function hook_declarations()
    local parts = { "---@meta\n-- uthunk's hooks, with the game's types. `uthunk stubs` replaces this file.\n" }
    local source = table.concat(mod_folder and read_scripts(mod_folder, 0, {}) or {}, "\n")
    for _, hook in ipairs(HOOKS) do
        parts[#parts + 1] = declaration(hook,
            "---@generic S, A\n---@param func self.`S`|args.`A`|ue.Object|fun(self: S, ...: any): ...", hook[3])
        local is_declared = {}
        for spelling in source:gmatch("%." .. hook[1] .. "%s*%(%s*[\"']([^%c\"'\\]+)[\"']%s*,") do
            local func = tool.load("tools.fit.game").named("function", spelling)
            local name = func and func:get_outer():get_name() .. "." .. func:get_name()
            local is_typed = name and not name:find("[^%w_.]")
            if not is_declared[spelling] and not (is_typed and name == spelling) then
                is_declared[spelling] = true
                parts[#parts + 1] = declaration(hook, ('---@param func "%s"'):format(spelling), (hook[3]:gsub("[SA]",
                    { S = is_typed and "self." .. name or "any", A = is_typed and "args." .. name or "any" })))
            end
        end
    end
    return table.concat(parts)
end

local count = tool.write_stubs(folder)
native.write(native.child(folder, "uthunk_hooks.lua"), hook_declarations())
io.stdout:write(("Wrote %d types to %s\n"):format(count, folder))
os.exit(0) -- whatever the mod has logged
