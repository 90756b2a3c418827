local kit = mod.export({ turn = mod.settings.turn, config = { speed = 1, names = { "a", "b" } } })
kit.up = ue.vector(0, 0, 1)
local listeners, watched = {}, setmetatable({}, { __mode = "v" })

local Counter = {}
Counter.__index = Counter
function Counter:add(amount)
    self.total = self.total + amount
    return self.total
end

function kit.echo(...) return ... end
function kit.fail(problem) error(problem or "from the kit") end
function kit.spin() while true do watched[2] = nil end end
function kit.patch(target, fields) return mod.patch(target, fields) end
function kit.undo(id) ue.off(id) end
function kit.listen(listener) listeners[listener] = true end
function kit:speed() return self.config.speed, self == kit end

function kit.counter()
    watched[1] = setmetatable({ total = 0 }, Counter)
    return watched[1]
end

function kit.has_counter()
    collectgarbage()
    return watched[1] ~= nil
end

function kit.tell(...)
    local answers = 0
    for listener in pairs(listeners) do
        answers = answers + (listener(...) or 0)
    end
    return answers
end
