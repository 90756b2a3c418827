-- Replaces Lua's ways of loading code with ones that know LuaJIT's literals and the thread's environment.

---@type fun(source: string): string
local rewrite = ...
---@type fun(bytes: string, name: string): string?, string?
local decode_text = select(2, ...)

local globals, package, io = _G, package, io
local assert, error, pcall, type = assert, error, pcall, type
local plain_load, concat, open, getfenv = load, table.concat, io.open, rawget(_G, "getfenv")

---@param chunk string|fun(): string?
---@param name string?
---@param mode string?
---@param environment table?
---@return function? chunk
---@return string? problem
local function load_chunk(chunk, name, mode, environment)
    if type(chunk) == "function" then
        local pieces = {}
        repeat
            local succeeded, piece = pcall(chunk)
            if not succeeded then
                return nil, piece
            end
            pieces[#pieces + 1] = piece
        until piece == nil or piece == ""
        chunk, name = concat(pieces), name or "=(load)"
    end
    local source = type(chunk) == "string" and rewrite(chunk) or chunk
    return plain_load(source, name or chunk, mode, environment or getfenv(0))
end

---@param path string? else the standard input is read
---@param mode string?
---@param environment table?
---@return function? chunk
---@return string? problem
local function load_file(path, mode, environment)
    ---@type file*?, string?
    local file, failure = io.stdin, nil
    if path then
        file, failure = open(path, "rb")
    end
    if not file then
        return nil, "cannot open " .. failure
    end
    local bytes, reason = file:read("a")
    if path then
        file:close()
    end
    if not bytes then
        return nil, "cannot read " .. (path or "stdin") .. ": " .. reason
    end
    local source, problem = decode_text(bytes, path or "stdin")
    if not source then
        return nil, problem
    end
    return load_chunk((source:gsub("^#[^\r\n]*", "")), path and "@" .. path or "=stdin", mode, environment)
end

---@param path string?
---@return any ...
local function run_file(path)
    return assert(load_file(path))()
end

---@param name string
---@return function|string|nil loader or else what was tried
---@return string? path
package.searchers[2] = function(name)
    local path, tried = package.searchpath(name, package.path)
    if not path then
        return tried
    end
    local chunk, failure = load_file(path)
    if not chunk then
        error(("error loading module '%s' from file '%s':\n\t%s"):format(name, path, failure), 0)
    end
    return chunk, path
end

for name, loader in pairs({ load = load_chunk, loadstring = load_chunk, loadfile = load_file, dofile = run_file }) do
    globals[name] = loader
end
