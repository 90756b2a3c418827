-- `uthunk test`: runs one file of tests in the mod's own state, and ends the process. The file "." stands for the
-- tests in the mod's AngelScript.

---@type Tool
local tool = ...
local native = tool.native
local file, label, report_file, filter = table.unpack(tool.arguments)
local library = ue.find_class("SandboxLibrary"):get_default()

local MAX_SHOWN_DEPTH = 4

---@class Case
---@field name string
---@field body? function
---@field failure? string
---@field seconds? number

---@type Case[]
local cases = {}
---@type function[] undo what the running test has set up
local cleanups = {}
---@type string[] parts of the errors that the running test expects in the log
local expected_errors = {}
local first_line, errors_before = 0, 0
local is_in_test = false

---@param value any
---@param depth? integer
---@return string
local function show(value, depth)
    depth = depth or 1
    if type(value) == "string" then
        return (("%q"):format(value):gsub("\n", "n"))
    elseif type(value) ~= "table" then
        return tostring(value)
    elseif depth > MAX_SHOWN_DEPTH then
        return "{...}"
    end
    local parts, length = {}, rawlen(value)
    for key, entry in next, value do
        local is_listed = math.type(key) == "integer" and key >= 1 and key <= length
        parts[#parts + 1] = not is_listed and ("%s = %s"):format(tostring(key), show(entry, depth + 1)) or nil
    end
    table.sort(parts)
    for index = length, 1, -1 do
        table.insert(parts, 1, show(value[index], depth + 1))
    end
    return "{" .. table.concat(parts, ", ") .. "}"
end

---@param value any
---@return any
local function plain(value)
    return getmetatable(value) == "engine object" and value or ue.to_table(value)
end

---@param copy table of a struct, or any other table
---@param expected table
---@return table expected with the keys that the copy has for the same fields
local function respelt(copy, expected)
    local struct, entries = not getmetatable(expected) and native.struct_of(copy), {}
    if not struct then
        return expected
    end
    local stored = {}
    for _, property in ipairs(ue.properties(struct)) do
        stored[property.authored_name] = property.name
    end
    for key, value in pairs(expected) do
        entries[stored[key] or key] = value
    end
    return entries
end

---@param actual any
---@param expected any
---@param where string
---@param met table<table, table> the pairs being compared, for tables that hold themselves
---@return string?
local function difference(actual, expected, where, met)
    actual, expected = plain(actual), plain(expected)
    if type(actual) ~= "table" or type(expected) ~= "table" then
        local is_same = actual == expected or actual ~= actual and expected ~= expected
        return not is_same and ("%s is %s, and should be %s"):format(where, show(actual), show(expected)) or nil
    elseif met[actual] == expected then
        return nil
    end
    met[actual] = expected
    expected = respelt(actual, expected)
    for _, side in ipairs({ expected, actual }) do
        for key in next, side do
            local found = (side == expected or rawget(expected, key) == nil)
                and difference(actual[key], expected[key], ("%s.%s"):format(where, tostring(key)), met)
            if found then
                return found
            end
        end
    end
end

---@param _ table
---@param name string
---@param body function
local function declare(_, name, body)
    if type(name) ~= "string" or type(body) ~= "function" then
        error("test takes a name and a function", 2)
    end
    cases[#cases + 1] = name:find(filter or "", 1, true) and { name = name, body = body } or nil
end

local test = setmetatable({}, { __call = declare })

function test.equal(actual, expected, what)
    local found = difference(actual, expected, what or "the value", {})
    if found then
        error(found, 2)
    end
end

function test.near(actual, expected, tolerance)
    tolerance = tolerance or 1e-4
    local is_near = type(actual) == "number" and math.abs(actual - expected) <= tolerance
    if not is_near then
        error(("the value is %s, and should be within %s of %s"):format(show(actual), tolerance, expected), 2)
    end
end

function test.raises(part, action, ...)
    local passed, message = pcall(action, ...)
    if passed or not tostring(message):find(part, 1, true) then
        error(("expected an error with %s, got %s"):format(show(part), passed and "none" or show(message)), 2)
    end
end

function test.spawn(class, properties)
    local found = type(class) == "string" and ue.find_class(class) or class
    local object = type(found) == "userdata" and library:NewObject(found)
        or error(("cannot spawn %s: it is %s"):format(show(class), found == class and "no class" or "abstract"), 2)
    cleanups[#cleanups + 1] = function() return object:is_valid() and library:Release(object) end
    for key, value in pairs(properties or {}) do
        object[key] = value
    end
    return object
end

---@param name string of a function of SandboxLibrary
---@return any the library, which in UE3 lacks some of them
local function library_with(name)
    return library[name] and library or error("the UE3 sandbox cannot do this", 3)
end

---@param class any or its name
---@return any
local function find_class(class)
    return type(class) ~= "string" and class or ue.find_class(class) or error("there is no class " .. show(class), 3)
end

---@param path any
---@return string with the asset's name, which is that of its package unless it is given
local function asset_path(path)
    if type(path) ~= "string" then
        error("an asset's path is a string, not " .. show(path), 3)
    end
    return path:find(".", 1, true) and path or path .. "." .. path:match("[^/]*$")
end

---@param path string
---@param draft any what the sandbox copies when it loads the asset, or nil if it has refused
local function keep_until_the_end(path, draft)
    if not draft then
        error(("cannot declare %s: the path is taken or not like /Game/Folder/Name, or no asset can be of that type")
            :format(show(path)), 3)
    end
    -- What a file declares outside its tests is for all of them.
    cleanups[#cleanups + 1] = is_in_test and function() library:ForgetAsset(path) end or nil
end

function test.asset(path, class, properties)
    path = asset_path(path)
    local draft = library_with("DeclareAsset"):DeclareAsset(path, find_class(class))
    keep_until_the_end(path, draft)
    for key, value in pairs(properties or {}) do
        draft[key] = value
    end
    return path
end

---@param name string its path, or its name
---@return any
local function find_struct(name)
    for _, struct in ipairs(ue.find_all("ScriptStruct")) do
        if struct:get_path_name():lower() == name:lower() or struct:get_name():lower() == name:lower() then
            return struct
        end
    end
    error(("there is no struct %s"):format(show(name)), 3)
end

function test.data_table(path, row_struct, rows)
    path = asset_path(path)
    local found = type(row_struct) == "string" and find_struct(row_struct) or row_struct
    local draft = library_with("DeclareDataTable"):DeclareDataTable(path, found)
    keep_until_the_end(path, draft)
    local names = {}
    for name in pairs(rows or {}) do
        names[#names + 1] = type(name) == "string" and name or error("a row's name is a string, not " .. show(name), 2)
    end
    table.sort(names)
    for _, name in ipairs(names) do
        draft.Rows[name] = rows[name]
    end
    return path
end

local ROLES = { controller = true, pawn = true, game_mode = true, viewport = true }

function test.open_level(name, classes)
    local chosen = {}
    for role, class in pairs(classes or {}) do
        if not ROLES[role] then
            error(("%s is none of controller, pawn, game_mode and viewport"):format(show(role)), 2)
        end
        chosen[role] = find_class(class)
    end
    if classes then
        library_with("SetGameClasses"):SetGameClasses(chosen.controller, chosen.pawn, chosen.game_mode, chosen.viewport)
    end
    library:OpenLevel(name or "Map")
    ue.wait_frames(2)
end

function test.collect()
    library:CollectGarbageNow()
end

function test.screen()
    return library_with("ScreenTexts"):ScreenTexts()
end

function test.key(key, is_down)
    library_with("InputKey"):InputKey(key, is_down ~= false)
    if is_down == nil then
        ue.wait_frames()
        library:InputKey(key, false)
    end
    ue.wait_frames()
end

function test.opens_console(key)
    return library_with("OpensConsole"):OpensConsole(key)
end

function test.join()
    local controller = library_with("JoinPlayer"):JoinPlayer()
    cleanups[#cleanups + 1] = function()
        local statics = ue.find_class("/Script/Engine.GameplayStatics"):get_default()
        return controller:is_valid() and statics:RemovePlayer(controller, true)
    end
    return controller
end

function test.stub(func, body)
    local stub = { calls = 0 }
    local id = native.stub(func, function(self, args)
        stub.calls = stub.calls + 1
        if type(body) == "function" then
            return true, body(self, args)
        end
        return true, body
    end)
    cleanups[#cleanups + 1] = function() ue.unhook(id) end
    return stub
end

function test.frames(count)
    if (count or 1) > 0 then
        ue.wait_frames(count)
    end
end

function test.seconds(seconds)
    ue.wait(seconds)
end

test.press, test.command = require("uthunk.input").press, require("uthunk.input").enter

function test.log()
    return (ue.log_lines(first_line))
end

function test.expect_error(part)
    expected_errors[#expected_errors + 1] = part
end

---@return string? what is wrong with the errors that were logged since the test began
local function problem_in_log()
    local unmet = table.move(expected_errors, 1, #expected_errors, 1, {})
    local lines, missing = test.log(), native.errors_logged() - errors_before
    for _, line in ipairs(lines) do
        missing = missing - (line:find("^ERROR ") and 1 or 0)
    end
    if missing > 0 then
        return "the mod logged an error, and then so much that the log no longer has it"
    end
    for _, line in ipairs(lines) do
        local is_expected = not line:find("^ERROR ")
        for index, part in ipairs(expected_errors) do
            if line:find("^ERROR ") and line:find(part, 1, true) then
                is_expected, unmet[index] = true, nil
            end
        end
        if not is_expected then
            return "the mod logged " .. line
        end
    end
    return next(unmet) and "no error was logged with " .. show(select(2, next(unmet))) or nil
end

---Keeps the lines of the traceback that are the tests' and the mod's.
---@param message any
---@return string
local function with_own_frames(message)
    local lines = { tostring(message) }
    for line in debug.traceback("", 2):gmatch("\n\t([^\n]*)") do
        lines[#lines + 1] = line:find("^.-%.lua:%d+:") and "at " .. line or nil
    end
    return table.concat(lines, "\n")
end

---@param case Case
local function run(case)
    local start = os.clock()
    native.restart_clock()
    local passed, message = xpcall(case.body, with_own_frames)
    case.failure, case.seconds = not passed and message or problem_in_log(), os.clock() - start
    for index = #cleanups, 1, -1 do
        cleanups[index]()
    end
    cleanups, expected_errors, first_line = {}, {}, select(2, ue.log_lines())
    errors_before = native.errors_logged()
end

---@param text string
---@return string
local function as_xml(text)
    while not utf8.len(text) do
        local _, position = utf8.len(text)
        text = text:sub(1, position - 1) .. "?" .. text:sub(position + 1)
    end
    -- XML has no way to write the other control characters.
    return (text:gsub("[\0-\8\11\12\14-\31]", "?"):gsub("\xEF\xBF[\xBE\xBF]", "?")
        :gsub("[<>&\"'\t\n\r]", function(character) return ("&#%d;"):format(character:byte()) end))
end

local function report()
    local entries, failures = {}, 0
    for index, case in ipairs(cases) do
        local failure = case.failure and ('<failure message="%s">%s</failure>')
            :format(as_xml(case.failure:match("[^\n]*")), as_xml(case.failure))
        failures = failures + (failure and 1 or 0)
        entries[index] = ('  <testcase classname="%s" name="%s" time="%.3f">%s</testcase>\n')
            :format(as_xml(label), as_xml(case.name), case.seconds, failure or "")
    end
    native.write(report_file, ('<testsuite tests="%d" failures="%d" name="%s">\n%s</testsuite>\n')
        :format(#cases, failures, as_xml(label), table.concat(entries)))
end

---@param case Case
local function announce(case)
    io.stdout:write(("%s %s: %s\n"):format(case.failure and "FAIL" or "ok  ", label, case.name))
    if case.failure then
        io.stdout:write("     ", case.failure:gsub("\n", "\n     "), "\n")
    end
    io.stdout:flush()
end

local function declare_script_tests()
    for _, name in ipairs(native.script_tests(tool.mod)) do
        test(name, function()
            local failures = native.run_script_test(tool.mod, name)
            if #failures > 0 then
                error(table.concat(failures, "\n"), 0)
            end
        end)
    end
end

ue.async(function()
    -- What the mod logged while it loaded counts against this.
    local loading = { name = "the mod and the file load" }
    function loading.body()
        if file == "." then
            return declare_script_tests()
        end
        local environment = setmetatable({ test = test }, { __index = tool.environment, __newindex = tool.environment })
        tool.compile(file, nil, environment)()
    end
    ue.wait_frames()
    run(loading)
    is_in_test = true
    cases = loading.failure and { loading } or cases
    for _, case in ipairs(cases) do
        if case ~= loading then
            run(case)
        end
        announce(case)
    end
    report()
    tool.exit(0)
end)
