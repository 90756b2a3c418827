---@meta
-- uthunk's API, for the Lua Language Server. `uthunk stubs` replaces this file.

---@class ue.Object
local Object = {}

---@return string
function Object:get_name() end
---@return string
function Object:get_path_name() end
---@return string
function Object:get_full_name() end
---@return ue.Object
function Object:get_class() end
---@return ue.Object?
function Object:get_outer() end
---@return ue.Object?
function Object:get_super() end
---@return any
function Object:get_default() end
---@return integer
function Object:get_address() end
---@param class ue.Class
---@return boolean
function Object:is_a(class) end
---@return boolean
function Object:is_valid() end
---@param name string|ue.Object
---@param ... any
---@return any ...
function Object:call(name, ...) end

---@alias ue.Class string|ue.Object
---@alias ue.Func string|ue.Object|function
---@alias ue.Mode "jit"|"generic"|"verify"
---@alias ue.Path "jit"|"mixed"|"generic"|"refused"
---@alias ue.Delegate { object: ue.Object?, func: string }

---@class ue.Array<T>: { [integer]: T }
---@field add? fun(self: ue.Array, value?: any): integer
---@field remove? fun(self: ue.Array, index: integer)

---@class ue.Multicast
---@field add fun(self: ue.Multicast, target: ue.Object|ue.Delegate, name?: string)
---@field remove fun(self: ue.Multicast, target: ue.Object|ue.Delegate, name?: string)
---@field clear fun(self: ue.Multicast)
---@field broadcast fun(self: ue.Multicast, ...: any)

---@class ue.HookOptions
---@field class? ue.Class only for its instances
---@field object? ue.Object only for that object
---@field every? integer only on every nth call
---@field overrides? boolean also hook the overrides in subclasses
---@field deferred? boolean wait for the function to be loaded

---@class ue.Property
---@field name string
---@field authored_name string without the suffix of a Blueprint struct's field
---@field type string
---@field type_name string
---@field owner string
---@field offset integer
---@field direction? "in"|"const&"|"out"|"in-out"|"result"

---@class ue
---@field version string
ue = {}

---@param path string a complete one
---@return any
function ue.find(path) end
---@param name string
---@return ue.Object?
function ue.find_class(name) end
---The live instance with the lowest index, or nil.
---@generic T
---@param class `T`|ue.Object
---@return T
function ue.first(class) end
---@generic T
---@param class `T`|ue.Object
---@param templates? boolean also default objects and archetypes
---@return T[]
function ue.find_all(class, templates) end
---@generic T
---@param name `T`
---@return T
function ue.enum(name) end
---A struct that Lua owns, which calls can fill in place.
---@generic T
---@param type `T`|ue.Object
---@param fields? table
---@return T
function ue.struct(type, fields) end
---@param x? number
---@param y? number
---@param z? number
---@return Vector
function ue.vector(x, y, z) end
---In degrees, or in UE3 with 65536 to a turn.
---@param pitch? number
---@param yaw? number
---@param roll? number
---@return Rotator
function ue.rotator(pitch, yaw, roll) end
---@param type any a type, its name, or a value of it
---@return ue.Property[]
function ue.properties(type) end
---@param type any
---@return { name: string, type: string, owner: string, flags: integer }[]
function ue.functions(type) end
---@param func ue.Func
---@return string
function ue.signature(func) end
---A deep copy of a struct, a container, `args` or an object's properties.
---@param value any
---@return any
function ue.to_table(value) end
---Writes the game's reflection, for `--dump`.
---@param path string gzipped if it ends in .gz
function ue.dump(path) end

---Loads an asset, which stays loaded while the mod is. Raises an error if there is none.
---@param path string
---@return any
function ue.load(path) end
---@generic T
---@param class `T`|ue.Object also the path of a Blueprint that is not loaded
---@param location? Vector
---@param rotation? Rotator
---@return T
function ue.spawn(class, location, rotation) end
---@param index? integer from 1
---@return PlayerController?
function ue.player(index) end
---A live map of the rows by name. Assigning adds a row, and nil removes one.
---@param data_table ue.Object|string
---@return table<string, any>
function ue.rows(data_table) end

---@param id? integer
function ue.unhook(id) end

---@class ue.Compiled
---@field path "compiled"|"interpreted"
---@field reason string why it is interpreted
---@field ir string
---@field asm string
---@field bytes integer
---@field exits { line: integer, cause: string, kind: string, count: integer }[]

---@param mode? ue.Mode
---@return ue.Mode before
---@overload fun(func: ue.Func, mode: ue.Mode): ue.Mode
function ue.mode(mode) end
---@param func ue.Func
---@return { path: ue.Path, reason: string, plan: string, asm: string, address: integer, hook: table? }
---@overload fun(body: function): ue.Compiled
function ue.explain(func) end
---@param func? ue.Func
---@return { functions: table<string, table>, hooks: table<integer, table> }
function ue.stats(func) end

---@param ... any
function ue.log(...) end
---@param ... any
function ue.warn(...) end
---@param ... any
function ue.error(...) end
---@param after? integer
---@return string[] lines
---@return integer newest
function ue.log_lines(after) end

---@param event "tick"|"map_loaded"|"mods_loaded"|"mod_toggled"|"setting_changed"|"exit"
---@param fn function
---@return integer id
function ue.on(event, fn) end
---@param key string such as "Ctrl+F5"
---@param fn function
---@return integer id
function ue.on_key(key, fn) end
---@param name string
---@param fn fun(arguments: string[], line: string): any
---@return integer id
function ue.on_command(name, fn) end
---@param class ue.Class
---@param fn fun(object: any): any
---@param options? { deferred: boolean? }
---@return integer id
function ue.on_new_object(class, fn, options) end
---@param seconds number
---@param fn function
---@return integer id
function ue.after(seconds, fn) end
---@param seconds number
---@param fn function
---@return integer id
function ue.every(seconds, fn) end
---@param id? integer
function ue.off(id) end
---@param id? integer
function ue.cancel(id) end

---Runs the function as a coroutine, which may wait.
---@param fn function
---@param ... any
---@return thread
function ue.async(fn, ...) end
---@param seconds number
function ue.wait(seconds) end
---@param count? integer
function ue.wait_frames(count) end
---@param start fun(info: table) calls the latent function
function ue.wait_latent(start) end

---@return table[]
function ue.mods() end
---@param name string
---@return table[]
function ue.mod_settings(name) end
---@param name string
---@param key string
---@param value any
---@return any stored
function ue.set_mod_setting(name, key, value) end
---@param name string
---@param enabled boolean
function ue.set_mod_enabled(name, enabled) end
function ue.reload() end
---What another mod has exported.
---@param name string
---@param on_load? fun(exported: any) runs now, and each time that mod loads again
---@return any
function ue.import(name, on_load) end
---@param most? "soft"|"full"
---@return "FullyHandled"|"PartiallyHandled"|"ErrorNeedFullReload"|"Error"
---@return string message
function ue.reload_scripts(most) end

---@class ue.DefaultComponent
---@field ComponentClass ue.Object
---@field ComponentName string
---@field VariableOffset integer
---@field bIsRoot boolean
---@field bEditorOnly boolean
---@field Attach string
---@field AttachSocket string

---@class ue.OverrideComponent
---@field ComponentClass ue.Object
---@field OverrideComponentName string
---@field VariableName string
---@field VariableOffset integer

---@class ue.ScriptInfo
---@field mod string
---@field file string
---@field line integer
---@field name string as the script has it
---@field specifiers table<string, true|string|table>
---@field default_components ue.DefaultComponent[]
---@field override_components ue.OverrideComponent[]

---@param reflected string|ue.Object a class, struct or function
---@return ue.ScriptInfo?
function ue.script_info(reflected) end

---@param section string
---@param key string
---@param default? any
---@return any
function ue.config(section, key, default) end
---@param command string
---@return string output
function ue.exec(command) end
---@param text? string
---@return string|boolean
function ue.clipboard(text) end
---Lets the key open the game's console.
---@param key? string "F10"
function ue.enable_console(key) end

---@class ue.LabelOptions
---@field text? any
---@field x? number from the anchor
---@field y? number
---@field anchor? "top_left"|"top"|"top_right"|"left"|"center"|"right"|"bottom_left"|"bottom"|"bottom_right"
---@field size? number
---@field color? LinearColor|number[]
---@field visible? boolean

---@class ue.Label: ue.LabelOptions
---@field remove fun(self: ue.Label)

---Shows a line of text for a while.
---@param text any
---@param seconds? number 4
function ue.notify(text, seconds) end
---Shows a text until it is removed. Assigning to one of its options changes it.
---@param options? ue.LabelOptions|string
---@return ue.Label
function ue.label(options) end

---@class ue.FunctionSpec
---@field params? table[] each is `{ name, type }`, with `out`, `ref`, `const` or `offset`
---@field returns? any
---@field static? boolean
---@field exec? boolean
---@field body? function in a class

---@class ue.ClassSpec
---@field parent? ue.Class
---@field properties? table[] each is `{ name, type }`, with `default`, `count` or `offset`
---@field functions? table<string, ue.FunctionSpec|function>
---@field events? table<string, function>
---@field defaults? table<string, any>
---@field interfaces? ue.Class[]
---@field abstract? boolean

---@param class ue.Class
---@param name string
---@param spec ue.FunctionSpec
---@param fn fun(self: any, ...: any): any ...
---@return ue.Object
function ue.define(class, name, spec, fn) end
---@param name string
---@param spec ue.ClassSpec
---@return ue.Object
function ue.class(name, spec) end
---@param signature any
---@param fn fun(self: any, ...: any): any ...
---@return ue.Delegate
function ue.delegate(signature, fn) end
---@generic T
---@param class `T`|ue.Object
---@param options? table `name`, `outer`, `template`, `flags`, `archetype` or `replace`
---@return T
function ue.new_object(class, options) end
---@generic T
---@param source T
---@param name string
---@param outer? ue.Object
---@param flags? integer
---@return T
---@return boolean created
function ue.clone(source, name, outer, flags) end
---@param name string
---@return ue.Object
function ue.package(name) end
---@param text string
---@return string
function ue.name(text) end
---@return boolean
---@return string? reason
function ue.can_create() end
---@type { Public: integer, Standalone: integer, Transient: integer, Archetype: integer, RootSet: integer }
ue.flags = {}

---@param value any
---@param depth? integer how many levels of tables to open: 4
---@return string
function ue.inspect(value, depth) end
---@param func any
---@return string
function ue.disassemble(func) end
---@return string
function ue.callstack() end

---@class ue.Trace
---@field counts fun(self: ue.Trace): { func: string, count: integer, definition: ue.Object? }[]
---@field calls fun(self: ue.Trace, after?: integer): ue.TracedCall[]
---@field hide fun(self: ue.Trace, name?: string)
---@field clear fun(self: ue.Trace, shows_hidden?: boolean)
---@field stop fun(self: ue.Trace)

---@class ue.TracedCall
---@field number integer
---@field frame integer
---@field func string
---@field object any
---@field object_name string
---@field arguments string

---@param options? { class?: ue.Class, object?: ue.Object, name?: string, arguments?: boolean, history?: integer }
---@return ue.Trace
function ue.trace(options) end
---@param object ue.Object
---@param name string
---@param fn? fun(new: any, old: any, where: string)
---@return integer id
function ue.watch_property(object, name, fn) end

---@class ue.json
---@field null any
---@field encode fun(value: any, pretty?: boolean|integer): string
---@field decode fun(text: string): any, string?
---@field array fun(list?: table): table
ue.json = {}

---@param type any
---@return any ctype
function ue.ctype(type) end
---@param ... any types
---@return string
function ue.cdef(...) end
---@param reference any
---@return any
function ue.pointer(reference) end
---@param address any
---@param ctype any
---@param fn function
---@return any
function ue.detour(address, ctype, fn) end

---@class mod
---@field name string
---@field version string
---@field author string
---@field dir string
---@field settings table<string, any>
---@field save fun(data: table)
---@field load fun(): table
---@field require fun(name: string): any
---@field patch fun(target: any, fields: table): integer
---@field export fun(exported: table): table
mod = {}

h7 = ue
