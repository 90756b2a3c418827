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
