---@meta
-- What the files that `uthunk test` runs have. `uthunk stubs` replaces this file.

---@class test
---@overload fun(name: string, body: function)
test = {}

---@param actual any
---@param expected any
---@param what? string
function test.equal(actual, expected, what) end
---@param actual number
---@param expected number
---@param tolerance? number
function test.near(actual, expected, tolerance) end
---@param text string
---@param fn function
---@param ... any
function test.raises(text, fn, ...) end
---@generic T
---@param class `T`|ue.Object|nil
---@param properties? table
---@return T
function test.spawn(class, properties) end
---@param path string
---@param class string|ue.Object of the asset, or the parent of a Blueprint class whose name ends in `_C`
---@param properties? table
---@return string path
function test.asset(path, class, properties) end
---@param path string
---@param row_struct string|ue.Object
---@param rows? table<string, table>
---@return string path
function test.data_table(path, row_struct, rows) end
---@param name? string
---@param classes? table<"controller"|"pawn"|"game_mode"|"viewport", string|ue.Object>
function test.open_level(name, classes) end
function test.collect() end
---@return string[]
function test.screen() end
---@param key string the engine's name for it
---@param is_down? boolean
function test.key(key, is_down) end
---@param key string
---@return boolean
function test.opens_console(key) end
---@return ue.Object controller
function test.join() end
---@param func ue.Func
---@param body any the result, or a function of self and args that returns it
---@return { calls: integer }
function test.stub(func, body) end
---@param count? integer
function test.frames(count) end
---@param seconds number
function test.seconds(seconds) end
---@param key string
function test.press(key) end
---@param line string
---@return boolean handled
---@return string output
function test.command(line) end
---@return string[]
function test.log() end
---@param text string
function test.expect_error(text) end
