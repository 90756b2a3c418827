---@meta
-- uthunk's hooks, for the Lua Language Server. `uthunk stubs` replaces this file with one that knows a game's types.

---The cheapest hook. It runs before the body, and gets the inputs that it declares.
---@param func ue.Func
---@param fn fun(self: any, ...: any)
---@param options? ue.HookOptions
---@return integer id
function ue.watch(func, fn, options) end
---Runs before the body. `return true, value` skips that and supplies the result.
---@param func ue.Func
---@param fn fun(self: any, args: any, result: any): any, any
---@param options? ue.HookOptions|"pre"|"post"
---@return integer id
function ue.hook(func, fn, options) end
---Runs after the body. Returning anything but nil replaces the result.
---@param func ue.Func
---@param fn fun(self: any, args: any, result: any): any
---@param options? ue.HookOptions
---@return integer id
function ue.hook_post(func, fn, options) end
